#include "dosimetry/cube_average.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace oth::analysis {
namespace {

// The standard's figures.
constexpr double most_background = 0.1;
constexpr double volume_margin = 1.05;
constexpr double mass_tolerance = 1e-6;

/// Of a cube's side or volume. Less than this is rounding.
constexpr double sliver = 1e-4;
/// In sides of a cube of pure tissue: how far beyond the voxels a cube may grow into their images.
constexpr double farthest_images = 100;
/// Of a cube's side. So near to an open end, the mirror image is a fair guess at the field beyond it.
constexpr double harmless_overhang = 0.05;
/// In an even field, a cube that overhangs must not win against its equals within the model.
constexpr double overhang_handicap = 0.995;

/// An integral along one axis, as weights on the sums at its lines.
class LineWeights {
 public:
  LineWeights(const VoxelAxis& axis, double from, double to) {
    const double wholes = add_sum_up_to(axis, to, 1) + add_sum_up_to(axis, from, -1);
    if (wholes != 0) terms_[count_++] = {static_cast<int>(axis.lines.size()) - 1, wholes};
  }

  auto begin() const { return terms_.begin(); }
  auto end() const { return terms_.begin() + count_; }

 private:
  /// Folds the position into the model. Returns how many times the sum over all of that is to be added.
  double add_sum_up_to(const VoxelAxis& axis, double position, double sign) {
    const auto [first, last] = axis.ends;
    double wholes = 0;
    if (axis.periodic || (axis.mirrors[0] && axis.mirrors[1])) {
      const double copies = axis.periodic ? 1 : 2;
      const double periods = std::floor((position - first) / (copies * (last - first)));
      position -= periods * copies * (last - first);
      wholes = sign * periods * copies;
    }
    if (position < first && axis.mirrors[0]) {
      position = 2 * first - position;
      sign = -sign;
    } else if (position > last && axis.mirrors[1]) {
      position = 2 * last - position;
      wholes += 2 * sign;
      sign = -sign;
    }
    const std::vector<double>& lines = axis.lines;
    const auto above = std::upper_bound(lines.begin() + 1, lines.end() - 1, position);
    const double share = std::clamp((position - above[-1]) / (*above - above[-1]), 0.0, 1.0);
    const auto line = static_cast<int>(above - lines.begin());
    terms_[count_++] = {line - 1, sign * (1 - share)};
    terms_[count_++] = {line, sign * share};
    return wholes;
  }

  std::array<std::pair<int, double>, 5> terms_;
  int count_ = 0;
};

/// Makes each value at the nodes of these voxels the sum of all at or below it.
template <class T>
void accumulate_nodes(std::vector<T>& values, const std::array<int, 3>& counts) {
  const std::size_t row = counts[0] + 1;
  const std::size_t plane = row * (counts[1] + 1);
#pragma omp parallel for schedule(static) if (values.size() > 100'000)
  for (std::size_t first = 0; first < values.size(); first += plane) {
    for (std::size_t start = first; start < first + plane; start += row) {
      for (std::size_t n = start + 1; n < start + row; ++n) values[n] += values[n - 1];
    }
    for (std::size_t n = first + row; n < first + plane; ++n) values[n] += values[n - row];
  }
  for (std::size_t n = plane; n < values.size(); ++n) values[n] += values[n - plane];
}

std::array<double, 3> moved_along_all(const std::array<double, 3>& point, double by) {
  return {point[0] + by, point[1] + by, point[2] + by};
}

/// Of cubes that differ only by rounding, as in a symmetric model, the first stays.
void keep_higher(std::optional<Cube>& best, const std::optional<Cube>& other) {
  const auto score = [](const Cube& cube) { return cube.sar * (cube.overhangs ? overhang_handicap : 1); };
  if (other && (!best || score(*other) > (1 + 1e-9) * score(*best))) best = other;
}

}  // namespace

CubeAverager::CubeAverager(std::array<VoxelAxis, 3> axes, std::vector<Voxel> voxels)
    : axes_(std::move(axes)), voxels_(std::move(voxels)), least_density_(HUGE_VAL) {
  for (int axis = 0; axis < 3; ++axis) counts_[axis] = static_cast<int>(axes_[axis].lines.size()) - 1;
  sums_.resize(node_number(counts_) + 1);
  const auto width = [&](int axis, int i) { return axes_[axis].lines[i + 1] - axes_[axis].lines[i]; };
  for (int z = 0; z < counts_[2]; ++z) {
    for (int y = 0; y < counts_[1]; ++y) {
      for (int x = 0; x < counts_[0]; ++x) {
        const auto [sar, density, fill] = voxel({x, y, z});
        if (density == 0) continue;
        least_density_ = std::min<double>(least_density_, density / fill);
        sums_[node_number({x + 1, y + 1, z + 1})].add(width(0, x) * width(1, y) * width(2, z),
                                                      {double{sar} * density, density, fill});
      }
    }
  }
  accumulate_nodes(sums_, counts_);
  for (int face = 0; face < 6; ++face) {
    VoxelAxis& axis = axes_[face / 2];
    axis.open[face % 2] = axis.open[face % 2] && has_tissue_at(face / 2, face % 2);
    axis.mirrors[face % 2] = axis.mirrors[face % 2] || axis.open[face % 2];
  }
}

bool CubeAverager::has_tissue_at(int axis, int end) const {
  const VoxelAxis& along = axes_[axis];
  if ((end == 0 ? along.lines.front() : along.lines.back()) != along.ends[end]) return false;
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  Place at{};
  at[axis] = end * (counts_[axis] - 1);
  for (at[u] = 0; at[u] < counts_[u]; ++at[u]) {
    for (at[v] = 0; at[v] < counts_[v]; ++at[v]) {
      if (voxel(at).density > 0) return true;
    }
  }
  return false;
}

bool CubeAverager::overhangs(const Corner& centre, double side) const {
  const double reach = (0.5 - harmless_overhang) * side;
  for (int axis = 0; axis < 3; ++axis) {
    const VoxelAxis& along = axes_[axis];
    if ((along.open[0] && centre[axis] - reach < along.ends[0]) ||
        (along.open[1] && centre[axis] + reach > along.ends[1]))
      return true;
  }
  return false;
}

std::size_t CubeAverager::node_number(const Place& at) const {
  return (std::size_t(at[2]) * (counts_[1] + 1) + at[1]) * (counts_[0] + 1) + at[0];
}

const Voxel& CubeAverager::voxel(const Place& at) const {
  return voxels_[(std::size_t(at[2]) * counts_[1] + at[1]) * counts_[0] + at[0]];
}

CubeAverager::Corner CubeAverager::centre_of(const Place& at) const {
  Corner centre{};
  for (int axis = 0; axis < 3; ++axis)
    centre[axis] = (axes_[axis].lines[at[axis]] + axes_[axis].lines[at[axis] + 1]) / 2;
  return centre;
}

/// Among the cubes that `cube_of` gives the voxels of tissue. Several threads call it.
template <class Visit>
std::optional<Cube> CubeAverager::highest(const Visit& cube_of) const {
  std::vector<std::optional<Cube>> by_row(std::size_t(counts_[2]) * counts_[1]);
#pragma omp parallel for schedule(dynamic, 8)
  for (std::size_t row = 0; row < by_row.size(); ++row) {
    for (Place at{0, int(row % counts_[1]), int(row / counts_[1])}; at[0] < counts_[0]; ++at[0]) {
      if (voxel(at).density > 0) keep_higher(by_row[row], cube_of(at));
    }
  }
  std::optional<Cube> best;
  for (const std::optional<Cube>& cube : by_row) keep_higher(best, cube);
  return best;
}

Cube CubeAverager::local_peak() const {
  const auto filled_by = [&](float least) {
    return highest([&](const Place& at) {
      return voxel(at).fill >= least ? std::optional(Cube{centre_of(at), 0, voxel(at).sar}) : std::nullopt;
    });
  };
  const std::optional<Cube> full = filled_by(0.5);
  return full ? *full : filled_by(0).value_or(Cube{});
}

CubeAverager::Contents CubeAverager::within(const Corner& low, const Corner& high) const {
  const LineWeights xs(axes_[0], low[0], high[0]);
  const LineWeights ys(axes_[1], low[1], high[1]);
  Contents all;
  for (const auto& [z, z_weight] : LineWeights(axes_[2], low[2], high[2])) {
    for (const auto& [y, y_weight] : ys) {
      const Contents* row = &sums_[node_number({0, y, z})];
      for (const auto& [x, x_weight] : xs) all.add(x_weight * y_weight * z_weight, row[x]);
    }
  }
  return all;
}

/// The cube root of the mass is nearly linear in the side, which suits false position in its Illinois form.
std::optional<CubeAverager::Fitted> CubeAverager::fit(const Anchor& anchor, double kilograms, double guess,
                                                      double longest) const {
  constexpr int most_steps = 200;
  // Below and above: a side, and the excess of that root there.
  std::array<std::pair<double, double>, 2> bracket{{{0, -1}, {0, 0}}};
  int last_moved = -1;
  double side = std::min(guess, longest);
  for (int step = 0; step < most_steps; ++step) {
    Corner centre{};
    for (int axis = 0; axis < 3; ++axis) centre[axis] = anchor.point[axis] + side * anchor.lean[axis];
    const Contents held = within(moved_along_all(centre, -side / 2), moved_along_all(centre, side / 2));
    if (std::abs(held.mass / kilograms - 1) <= mass_tolerance)
      return Fitted{{centre, side, held.heat / held.mass, overhangs(centre, side)}, held.volume};
    const int end = held.mass > kilograms ? 1 : 0;
    bracket[end] = {side, std::cbrt(held.mass / kilograms) - 1};
    const auto& [below, above] = bracket;
    if (above.first == 0) {
      if (side == longest) return std::nullopt;
      side = longest;
      continue;
    }
    if (std::exchange(last_moved, end) == end) bracket[1 - end].second /= 2;
    side = below.first + (above.first - below.first) * below.second / (below.second - above.second);
  }
  return std::nullopt;
}

bool CubeAverager::is_valid(const Fitted& fitted) const {
  const double side = fitted.cube.side;
  const double background = 1 - fitted.volume / (side * side * side);
  if (background >= most_background) return false;
  for (int face = 0; face < 6 && background > sliver; ++face) {
    Corner low = moved_along_all(fitted.cube.centre, -side / 2);
    Corner high = moved_along_all(fitted.cube.centre, side / 2);
    const int axis = face / 2;
    if (face % 2 == 0) {
      high[axis] = low[axis] + sliver * side;
    } else {
      low[axis] = high[axis] - sliver * side;
    }
    if (within(low, high).volume < sliver * sliver * side * side * side) return false;
  }
  return true;
}

/// Summed over the nodes, `differences` count the cubes that hold each voxel wholly.
void CubeAverager::count_voxels_in(const Cube& cube, std::vector<int>& differences) const {
  std::array<std::array<int, 2>, 3> limits{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& lines = axes_[axis].lines;
    const double reach = (0.5 + sliver) * cube.side;
    limits[axis] = {
        static_cast<int>(std::ranges::lower_bound(lines, cube.centre[axis] - reach) - lines.begin()),
        static_cast<int>(std::ranges::upper_bound(lines, cube.centre[axis] + reach) - lines.begin()) - 1};
    if (limits[axis][0] >= limits[axis][1]) return;
  }
  for (int corner = 0; corner < 8; ++corner) {
    const Place end{corner % 2, corner / 2 % 2, corner / 4};
    int& difference = differences[node_number({limits[0][end[0]], limits[1][end[1]], limits[2][end[2]]})];
    const int sign = (end[0] + end[1] + end[2]) % 2 == 0 ? 1 : -1;
#pragma omp atomic
    difference += sign;
  }
}

std::optional<Cube> CubeAverager::cube_on_face(const Place& at, double kilograms) const {
  const double guess = std::cbrt(kilograms * voxel(at).fill / voxel(at).density);
  const double margin = std::cbrt(volume_margin);
  double farthest = farthest_images * guess;
  for (const VoxelAxis& axis : axes_) farthest += 2 * (axis.lines.back() - axis.lines.front());
  // The cubes that point out of the tissue would grow far, so all six grow together.
  for (double longest = 1.25 * guess; longest < 2 * farthest; longest *= 2) {
    std::array<std::optional<Fitted>, 6> cubes;
    double shortest = HUGE_VAL;
    for (int face = 0; face < 6; ++face) {
      Anchor anchor{centre_of(at)};
      anchor.point[face / 2] = axes_[face / 2].lines[at[face / 2] + face % 2];
      anchor.lean[face / 2] = 0.5 - face % 2;
      cubes[face] = fit(anchor, kilograms, guess, margin * std::min(longest, shortest));
      if (cubes[face]) shortest = std::min(shortest, cubes[face]->cube.side);
    }
    if (shortest > longest) continue;
    std::optional<Cube> best;
    for (const std::optional<Fitted>& fitted : cubes) {
      if (fitted && fitted->cube.side <= margin * shortest) keep_higher(best, fitted->cube);
    }
    return best;
  }
  return std::nullopt;
}

std::optional<Cube> CubeAverager::peak(double kilograms) const {
  const double longest_valid = std::cbrt(kilograms / ((1 - most_background) * least_density_));
  std::vector<int> uses(sums_.size());
  std::vector<char> valid(sums_.size());
  std::optional<Cube> best = highest([&](const Place& at) -> std::optional<Cube> {
    const double guess = std::cbrt(kilograms * voxel(at).fill / voxel(at).density);
    const std::optional<Fitted> fitted = fit({centre_of(at)}, kilograms, guess, longest_valid);
    if (!fitted || !is_valid(*fitted)) return std::nullopt;
    valid[node_number(at)] = 1;
    count_voxels_in(fitted->cube, uses);
    return fitted->cube;
  });
  accumulate_nodes(uses, counts_);
  keep_higher(best, highest([&](const Place& at) {
                return valid[node_number(at)] || uses[node_number(at)] > 0 ? std::nullopt
                                                                           : cube_on_face(at, kilograms);
              }));
  return best;
}

}  // namespace oth::analysis
