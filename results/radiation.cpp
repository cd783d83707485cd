#include "results/radiation.hpp"

#include <algorithm>
#include <numeric>

#include "blas/launch.hpp"
#include "blas/zgemm.hpp"

namespace oth::analysis {
namespace {

/// Bounds the memory of the half-transformed sides, in complex numbers.
constexpr Index most_values_at_once = Index{1} << 22;

/// Rays in the order of their rows.
struct SortedRays {
  std::vector<Ray> rays;
  Buffer<Ray> on_device;
  /// By row, if rays share one by their wavenumber along an axis.
  Buffer<double> wavenumbers;

  SortedRays(const Device& device, const std::vector<deck::Vec3>& wavevectors, int axis) {
    rays.reserve(wavevectors.size());
    for (const deck::Vec3& wavevector : wavevectors)
      rays.push_back({wavevector, 0, static_cast<int>(rays.size())});
    std::ranges::sort(rays, {}, [axis](const Ray& ray) { return ray.wavevector[axis]; });
    const double rounding = 1e-13 * std::hypot(wavevectors[0][0], wavevectors[0][1], wavevectors[0][2]);
    std::vector<double> distinct;
    for (Ray& ray : rays) {
      if (distinct.empty() || ray.wavevector[axis] - distinct.back() > rounding)
        distinct.push_back(ray.wavevector[axis]);
      ray.row = static_cast<int>(distinct.size()) - 1;
    }
    on_device = Buffer<Ray>(device, rays);
    wavenumbers = Buffer<double>(device, distinct);
  }

  SortedRays(const Device& device, const std::vector<deck::Vec3>& wavevectors, const std::vector<int>& rows) {
    rays.reserve(wavevectors.size());
    for (int i = 0; i < std::ssize(wavevectors); ++i) rays.push_back({wavevectors[i], rows[i], i});
    std::ranges::sort(rays, {}, &Ray::row);
    on_device = Buffer<Ray>(device, rays);
  }

  Index rows() const { return rays.back().row + 1; }
  Index first_in_row(Index row) const {
    return std::ranges::lower_bound(rays, row, {}, &Ray::row) - rays.begin();
  }
};

/// The parts of a lower side where this rank's values count, there or on the side opposite.
std::vector<Side> sides_to_gather(const Solution& solution, const Surface& surface, int normal, int tangent) {
  const model::Planes& planes = solution.slab().planes();
  Side side = surface.side(normal, tangent, 0);
  if (solution.conventions().far_field_from_boundary) {
    side.edges.low[side.other()] = surface.low[side.other()];
    side.edges.high[side.other()] = surface.high[side.other()];
  }
  std::vector<Side> sides;
  for (const Box& part : planes.parts_of(side.edges, FieldView::node_reach))
    sides.push_back({part, normal, tangent, 0});
  if (normal == planes.axis && sides.empty()) {
    Box opposite = side.edges;
    opposite.low[normal] = surface.high[normal];
    opposite.high[normal] = surface.high[normal] + 1;
    if (!planes.parts_of(opposite, FieldView::node_reach).empty()) sides.push_back(side);
  }
  return sides;
}

Buffer<double> positions_along(const Solution& solution, const Side& side, int axis) {
  const bool centres = axis == side.tangent || solution.conventions().far_field_from_boundary;
  std::vector<double> positions;
  for (int i = side.edges.low[axis]; i < side.edges.high[axis]; ++i) {
    positions.push_back(centres ? solution.mesh().centre(axis, i) : solution.mesh().node(axis, i));
  }
  return {solution.device(), positions};
}

/// The corners of the wave ports that have this end behind them.
Buffer<Box> openings_in(const Solution& solution, int normal, int end) {
  std::vector<Box> openings;
  for (const model::WavePort& port : solution.problem().model().elements().waves) {
    if (port.axis == normal && port.back_end() == end) openings.push_back({port.low, port.high});
  }
  return {solution.device(), openings};
}

/// One tangential E, and the H across it, on two opposite sides. `shape` is a part of the lower one.
struct SidePair {
  const Device& device;
  Side shape;
  int column_axis;
  int depth;
  int columns;
  Vector fields;
  Buffer<double> row_positions;
  Buffer<double> column_positions;
  /// Along the normal, by end: where the magnetic and where the electric current lies.
  std::array<double, 4> planes{};

  SidePair(const Solution& solution, const Surface& surface, const Side& part, int row_axis)
      : device(solution.device()),
        shape(part),
        column_axis(3 - part.normal - row_axis),
        depth(part.edges.size(row_axis)),
        columns(part.edges.size(column_axis)),
        fields(device, depth * width()),
        row_positions(positions_along(solution, part, row_axis)),
        column_positions(positions_along(solution, part, column_axis)) {
    const int normal = shape.normal;
    for (int end = 0; end < 2; ++end) {
      if (!surface.open[normal][end]) continue;
      const int node = end == 0 ? surface.low[normal] : surface.high[normal];
      Side side{shape.edges, normal, shape.tangent, end};
      side.edges.low[normal] = node;
      side.edges.high[normal] = node + 1;
      const Buffer<Box> openings = openings_in(solution, normal, end);
      for_each(
          device, side.edges.sites(),
          GatherSide{solution.view(false), side, row_axis, solution.conventions().far_field_from_boundary,
                     openings.data(), static_cast<int>(openings.size()), fields.data()});
      // Each field makes a current where its partner lies.
      planes[2 * end + 1] = solution.mesh().node(normal, node);
      planes[2 * end] = solution.conventions().far_field_from_boundary
                            ? planes[2 * end + 1]
                            : solution.mesh().centre(normal, node - end);
    }
  }

  Index width() const { return Index{4} * columns; }

  /// Transforms the sides along their rows, and hands `finish` the rays of a batch, their number, their first
  /// row and the transform. The weights are phases, or else four rows of `profiles` for each row of rays.
  template <class Finish>
  void transform(const SortedRays& sorted, Matrices<const Complex> profiles, const Finish& finish) const {
    const Index each = profiles.data ? 4 : 1;
    const Index most_rows =
        std::clamp<Index>(most_values_at_once / (each * width() + depth), 1, sorted.rows());
    Vector phases = Vector::uninitialised(device, profiles.data ? 1 : most_rows * depth);
    Vector transformed = Vector::uninitialised(device, most_rows * each * width());
    for (Index first = 0; first < sorted.rows(); first += most_rows) {
      const Index rows = std::min(most_rows, sorted.rows() - first);
      Matrices<const Complex> weights{phases.data(), depth};
      if (profiles.data) {
        weights = {profiles.data + each * first * profiles.row_stride, profiles.row_stride};
      } else {
        for_each(device, rows * depth,
                 FillPhases{sorted.wavenumbers.data() + first, row_positions.data(), depth, phases.data()});
      }
      zgemm(device,
            {each * rows, width(), depth, weights, {fields.data(), width()}, {transformed.data(), width()}});
      const Index first_ray = sorted.first_in_row(first);
      finish(sorted.on_device.data() + first_ray, sorted.first_in_row(first + rows) - first_ray,
             static_cast<int>(first), transformed.data());
    }
  }
};

/// Rows run along `row_axis` wherever they can, and else along the next axis.
template <class Visit>
void for_each_pair(const Solution& solution, const Surface& surface, int row_axis, const Visit& visit) {
  for (int normal = 0; normal < 3; ++normal) {
    if (!surface.open[normal][0] && !surface.open[normal][1]) continue;
    for (const int tangent : deck::axes_across(normal)) {
      for (const Side& side : sides_to_gather(solution, surface, normal, tangent))
        visit(SidePair(solution, surface, side, normal == row_axis ? (row_axis + 1) % 3 : row_axis));
    }
  }
}

template <class Result>
std::vector<Result> summed_over_ranks(const Solution& solution, const Vector& integrals) {
  static_assert(sizeof(CurrentIntegrals) == 6 * sizeof(Complex));
  std::vector<Result> result(integrals.size() * sizeof(Complex) / sizeof(Result));
  solution.device().backend().copy(result.data(), integrals.data(), integrals.size() * sizeof(Complex));
  solution.slab().ranks().sum(std::span(result));
  return result;
}

}  // namespace

std::vector<CurrentIntegrals> radiation_integrals(const Solution& solution, const Surface& surface,
                                                  const std::vector<deck::Vec3>& wavevectors) {
  if (wavevectors.empty()) return {};
  const Device& device = solution.device();
  Vector integrals(device, 6 * std::ssize(wavevectors));
  // A grid of angles has few distinct wavenumbers along z.
  const SortedRays by_z(device, wavevectors, 2);
  const SortedRays by_x(device, wavevectors, 0);
  for_each_pair(solution, surface, 2, [&](const SidePair& pair) {
    pair.transform(pair.shape.normal == 2 ? by_x : by_z, {},
                   [&](const Ray* rays, Index count, int first_row, const Complex* rows) {
                     for_each(
                         device, count,
                         SumAlongColumns{rays, first_row, rows, pair.column_positions.data(), pair.columns,
                                         pair.column_axis, pair.shape, pair.planes, integrals.data()});
                   });
  });
  return summed_over_ranks<CurrentIntegrals>(solution, integrals);
}

std::vector<std::array<CurrentIntegrals, 2>> radiation_integrals(const Solution& solution,
                                                                 const Surface& surface,
                                                                 const std::vector<deck::Vec3>& wavevectors,
                                                                 const std::vector<int>& waves,
                                                                 const WaveProfiles& profiles) {
  if (wavevectors.empty()) return {};
  const Device& device = solution.device();
  const int axis = profiles.axis;
  Vector integrals(device, 12 * std::ssize(wavevectors));
  const Vector table(device, profiles.values);
  const Buffer<int> wave_numbers(device, waves);
  const SortedRays by_wave(device, wavevectors, waves);
  const SortedRays by_next_axis(device, wavevectors, (axis + 1) % 3);
  const std::array places{profiles.cell_place(surface.low[axis]), profiles.node_place(surface.low[axis]),
                          profiles.cell_place(surface.high[axis] - 1),
                          profiles.node_place(surface.high[axis])};
  for_each_pair(solution, surface, axis, [&](const SidePair& pair) {
    const bool cuts_layers = pair.shape.normal != axis;
    const auto finish = [&](const Ray* rays, Index count, int first_row, const Complex* rows) {
      for_each(device, count,
               SumInLayers{.rays = rays,
                           .first_row = first_row,
                           .rows = rows,
                           .positions = pair.column_positions.data(),
                           .columns = pair.columns,
                           .column_axis = pair.column_axis,
                           .side = pair.shape,
                           .planes = pair.planes,
                           .profiles = cuts_layers ? nullptr : table.data(),
                           .profile_length = profiles.row_length(),
                           .waves = wave_numbers.data(),
                           .places = places,
                           .integrals = integrals.data()});
    };
    if (!cuts_layers) return pair.transform(by_next_axis, {}, finish);
    const int low = pair.shape.edges.low[axis];
    const int place = pair.shape.tangent == axis ? profiles.cell_place(low) : profiles.node_place(low);
    pair.transform(by_wave, {table.data() + place, profiles.row_length()}, finish);
  });
  return summed_over_ranks<std::array<CurrentIntegrals, 2>>(solution, integrals);
}

}  // namespace oth::analysis
