#include "results/radiation.hpp"

#include <algorithm>
#include <numeric>

#include "blas/launch.hpp"
#include "blas/zgemm.hpp"

namespace oth::analysis {
namespace {

/// Bounds the memory of the half-transformed sides, in complex numbers.
constexpr Index most_values_at_once = Index{1} << 22;

/// The rays in the order of their wavenumber along one axis, and the distinct values of that.
struct SortedRays {
  std::vector<Ray> rays;
  Buffer<Ray> on_device;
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

  Index first_in_row(Index row) const {
    return std::ranges::lower_bound(rays, row, {}, &Ray::row) - rays.begin();
  }
};

/// The parts of a lower side where this rank's values count, there or on the side opposite.
std::vector<Side> sides_to_gather(const Solution& solution, const Surface& surface, int normal, int tangent) {
  const model::Planes& planes = solution.slab().planes();
  Side side = surface.side(normal, tangent, 0);
  if (solution.openfdtd()) {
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
  const bool centres = axis == side.tangent || solution.openfdtd();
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

/// Adds the share of one tangential E, and of the H across it, on two opposite sides. `shape` is a part of
/// the lower one.
void add_sides(const Solution& solution, const Surface& surface, const Side& shape, int row_axis,
               const SortedRays& sorted, Vector& integrals) {
  const Device& device = solution.device();
  const int normal = shape.normal;
  const int column_axis = 3 - normal - row_axis;
  const int depth = shape.edges.size(row_axis);
  const int columns = shape.edges.size(column_axis);
  const Index width = Index{4} * columns;
  Vector fields(device, depth * width);
  std::array<double, 4> planes{};
  for (int end = 0; end < 2; ++end) {
    if (!surface.open[normal][end]) continue;
    const int node = end == 0 ? surface.low[normal] : surface.high[normal];
    Side side{shape.edges, normal, shape.tangent, end};
    side.edges.low[normal] = node;
    side.edges.high[normal] = node + 1;
    const Buffer<Box> openings = openings_in(solution, normal, end);
    for_each(device, side.edges.sites(),
             GatherSide{solution.view(false), side, row_axis, solution.openfdtd(), openings.data(),
                        static_cast<int>(openings.size()), fields.data()});
    // Each field makes a current where its partner lies.
    planes[2 * end + 1] = solution.mesh().node(normal, node);
    planes[2 * end] = solution.openfdtd() ? planes[2 * end + 1] : solution.mesh().centre(normal, node - end);
  }
  const Buffer<double> row_positions = positions_along(solution, shape, row_axis);
  const Buffer<double> column_positions = positions_along(solution, shape, column_axis);
  const Index all_rows = sorted.wavenumbers.size();
  const Index most_rows = std::clamp<Index>(most_values_at_once / (width + depth), 1, all_rows);
  Vector phases = Vector::uninitialised(device, most_rows * depth);
  Vector transformed = Vector::uninitialised(device, most_rows * width);
  for (Index first = 0; first < all_rows; first += most_rows) {
    const Index rows = std::min(most_rows, all_rows - first);
    for_each(device, rows * depth,
             FillPhases{sorted.wavenumbers.data() + first, row_positions.data(), depth, phases.data()});
    zgemm(device,
          {rows, width, depth, {phases.data(), depth}, {fields.data(), width}, {transformed.data(), width}});
    const Index first_ray = sorted.first_in_row(first);
    for_each(device, sorted.first_in_row(first + rows) - first_ray,
             SumAlongColumns{sorted.on_device.data() + first_ray, static_cast<int>(first), transformed.data(),
                             column_positions.data(), columns, column_axis, shape, planes, integrals.data()});
  }
}

}  // namespace

std::vector<CurrentIntegrals> radiation_integrals(const Solution& solution, const Surface& surface,
                                                  const std::vector<deck::Vec3>& wavevectors) {
  std::vector<CurrentIntegrals> result(wavevectors.size());
  if (wavevectors.empty()) return result;
  Vector integrals(solution.device(), 6 * std::ssize(wavevectors));
  // A grid of angles has few distinct wavenumbers along z, so rows run along z wherever they can.
  const SortedRays by_z(solution.device(), wavevectors, 2);
  const SortedRays by_x(solution.device(), wavevectors, 0);
  for (int normal = 0; normal < 3; ++normal) {
    if (!surface.open[normal][0] && !surface.open[normal][1]) continue;
    for (const int tangent : deck::axes_across(normal)) {
      for (const Side& side : sides_to_gather(solution, surface, normal, tangent))
        add_sides(solution, surface, side, normal == 2 ? 0 : 2, normal == 2 ? by_x : by_z, integrals);
    }
  }
  static_assert(sizeof(CurrentIntegrals) == 6 * sizeof(Complex));
  solution.device().backend().copy(result.data(), integrals.data(), integrals.size() * sizeof(Complex));
  solution.slab().ranks().sum(std::span(result));
  return result;
}

}  // namespace oth::analysis
