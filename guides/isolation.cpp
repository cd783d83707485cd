#include "guides/isolation.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace oth::model {
namespace {

/// Two distances from the centre are the same if the larger is within this factor of the other.
constexpr double same_distance = 1.1;
/// Of the squared index: a smaller dip does not part two guides.
constexpr double least_dip = 1e-4;

double distance_between(double point, double low, double high) {
  return std::max({low - point, point - high, 0.0});
}

/// The four edges of the cell above a node, each with the step to the cell beyond it.
std::array<std::pair<int, int>, 4> sides_of_cell(const GuideSection& section, int cell) {
  const int row = section.stride(1);
  return {{{cell, -row}, {cell + row, row}, {section.nodes() + cell, -1}, {section.nodes() + cell + 1, 1}}};
}

bool is_cell(const GuideSection& section, int node) {
  return node >= 0 && node < section.nodes() && section.coordinate(node, 0) + 1 < section.nodes(0) &&
         section.coordinate(node, 1) + 1 < section.nodes(1);
}

struct Space {
  std::vector<int> cells;
  double distance = HUGE_VAL;
};

std::vector<Space> find_spaces(const GuideSection& section) {
  std::vector<Space> spaces;
  std::vector<bool> taken(section.nodes());
  const auto is_free = [&](const std::pair<int, int>& side) { return section.free_edge[side.first]; };
  for (int seed = 0; seed < section.nodes(); ++seed) {
    if (taken[seed] || !is_cell(section, seed) || std::ranges::none_of(sides_of_cell(section, seed), is_free))
      continue;
    std::vector<int>& cells = spaces.emplace_back(Space{{seed}}).cells;
    taken[seed] = true;
    for (std::size_t n = 0; n < cells.size(); ++n) {
      for (const auto& side : sides_of_cell(section, cells[n])) {
        const int next = cells[n] + side.second;
        if (!is_free(side) || !is_cell(section, next) || taken[next]) continue;
        taken[next] = true;
        cells.push_back(next);
      }
    }
  }
  return spaces;
}

Isolation closing_all_but(const GuideSection& section, const std::vector<int>& cells) {
  std::vector<bool> open_edge(section.edges());
  std::vector<bool> open_node(section.nodes());
  for (const int cell : cells) {
    for (const auto& [edge, step] : sides_of_cell(section, cell)) {
      open_edge[edge] = true;
      for (const int node : section.ends(edge)) open_node[node] = true;
    }
  }
  Isolation isolation;
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (!open_edge[edge]) isolation.closed_edges.push_back(edge);
    if (edge < section.nodes() && !open_node[edge]) isolation.closed_nodes.push_back(edge);
  }
  return isolation;
}

/// The middle of each dip between two rises, and both ends.
std::vector<int> find_valleys(const std::vector<Slice>& profile) {
  const int last = static_cast<int>(profile.size()) - 1;
  std::vector<int> valleys{0};
  double peak = 0;
  int lowest = -1;
  for (int i = 0; i <= last; ++i) {
    const double level = profile[i].level;
    if (lowest < 0) {
      peak = std::max(peak, level);
      if (level < (1 - least_dip) * peak) lowest = i;
    } else if (level < profile[lowest].level) {
      lowest = i;
    } else if (const double floor = (1 + least_dip) * profile[lowest].level; level > floor) {
      int first = lowest;
      while (first > valleys.back() && profile[first - 1].level <= floor) --first;
      valleys.push_back((first + i) / 2);
      peak = level;
      lowest = -1;
    }
  }
  valleys.push_back(last);
  return valleys;
}

/// What rises between two valleys.
struct Ridge {
  std::array<int, 2> valleys{};
  /// From the first node to the last that lies over half its height.
  std::array<int, 2> core{};
  bool layer = true;

  Ridge(const std::vector<Slice>& profile, int from, int to) : valleys{from, to} {
    const auto [floor, peak] =
        std::ranges::minmax(std::span(profile).subspan(from, to - from + 1), {}, &Slice::level);
    const double half = (floor.level + peak.level) / 2;
    core = valleys;
    while (profile[core[0]].level < half) ++core[0];
    while (profile[core[1]].level < half) --core[1];
    for (int i = from; i <= to; ++i) layer = layer && profile[i].uniform;
  }
};

/// A substrate runs out of the rectangle. So does a guide, but only at a plane of symmetry.
bool is_substrate(const Ridge& ridge, int last, int mirrored_end) {
  const auto runs_out = [&](int end) {
    return ridge.core[end] == end * last && (ridge.layer || end != mirrored_end);
  };
  return runs_out(0) || runs_out(1);
}

/// Without the substrates, unless there is nothing else.
std::vector<Ridge> find_guides(const std::vector<Slice>& profile, const std::vector<int>& valleys,
                               int mirrored_end) {
  const int last = valleys.back();
  std::vector<Ridge> ridges;
  for (std::size_t n = 0; n + 1 < valleys.size(); ++n)
    ridges.emplace_back(profile, valleys[n], valleys[n + 1]);
  const auto substrate = [&](const Ridge& ridge) { return is_substrate(ridge, last, mirrored_end); };
  if (!std::ranges::all_of(ridges, substrate)) std::erase_if(ridges, substrate);
  return ridges;
}

std::array<int, 2> range_of(const std::vector<Ridge>& ridges) {
  return {ridges.front().valleys[0], ridges.back().valleys[1]};
}

std::array<int, 2> range_at_centre(std::vector<Ridge> ridges, const std::vector<double>& positions,
                                   double middle, int mirrored_end) {
  double centre = middle;
  const auto distance = [&](const Ridge& ridge) {
    return distance_between(centre, positions[ridge.core[0]], positions[ridge.core[1]]);
  };
  const auto least_distance = [&] { return distance(std::ranges::min(ridges, {}, distance)); };
  if (mirrored_end >= 0 && least_distance() > 0) centre = mirrored_end * positions.back();
  const double reach = same_distance * least_distance();
  std::erase_if(ridges, [&](const Ridge& ridge) { return distance(ridge) > reach; });
  return range_of(ridges);
}

}  // namespace

GuideSection Isolation::applied_to(GuideSection section) const {
  for (const int edge : closed_edges) section.free_edge[edge] = false;
  for (const int node : closed_nodes) section.free_node[node] = false;
  for (const auto& [to, from] : edge_copies) section.eps[to] = section.eps[from];
  for (const auto& [to, from] : node_copies) section.eps_along[to] = section.eps_along[from];
  if (!section.eps_densest.empty()) {
    for (const auto& [to, from] : node_copies) section.eps_densest[to] = section.eps_densest[from];
  }
  if (!section.tensors.empty()) {
    for (const auto& [to, from] : edge_copies) section.tensors[to] = {};
    for (const auto& [to, from] : node_copies) section.tensors[section.edges() + to] = {};
  }
  return section;
}

std::vector<Isolation> spaces_from_centre(const GuideSection& section, const PortCentre& centre) {
  std::vector<Space> spaces = find_spaces(section);
  if (spaces.size() < 2) return {Isolation{}};
  const std::array positions{section.positions(0), section.positions(1)};
  for (Space& space : spaces) {
    for (const int cell : space.cells) {
      const auto along = [&](int axis) {
        const int i = section.coordinate(cell, axis);
        return distance_between(centre.middle[axis], positions[axis][i], positions[axis][i + 1]);
      };
      space.distance = std::min(space.distance, std::hypot(along(0), along(1)));
    }
  }
  std::ranges::sort(spaces, {}, &Space::distance);
  const double rounding = 1e-9 * positions[0].back();
  std::vector<Isolation> isolations;
  for (auto space = spaces.begin(); space != spaces.end();) {
    std::vector<int> cells;
    const double reach = same_distance * space->distance + rounding;
    for (; space != spaces.end() && space->distance <= reach; ++space)
      cells.insert(cells.end(), space->cells.begin(), space->cells.end());
    isolations.push_back(closing_all_but(section, cells));
  }
  return isolations;
}

CoreWindow::CoreWindow(const GuideSection& section, const PortCentre& centre, double wavenumber)
    : section_(section), range_{{{0, section.nodes(0) - 1}, {0, section.nodes(1) - 1}}} {
  if (section.magnetic()) return;
  // A substrate hides the guides above it from the slices that cross it, so the first axis comes again.
  for (const int axis : {0, 1, 0}) {
    range_[axis] = {0, section.nodes(axis) - 1};
    const std::vector<Slice> profile = slices(isolating({}).applied_to(section), axis, wavenumber);
    valleys_[axis] = find_valleys(profile);
    const std::vector<Ridge> guides = find_guides(profile, valleys_[axis], centre.mirrored_end[axis]);
    all_guides_[axis] = range_of(guides);
    range_[axis] =
        range_at_centre(guides, section.positions(axis), centre.middle[axis], centre.mirrored_end[axis]);
  }
}

Isolation CoreWindow::isolating(Isolation isolation) const {
  const GuideSection& s = section_;
  const auto nearest_inside = [&](int node, int edge_axis) {
    int inside = 0;
    for (int axis = 0; axis < 2; ++axis) {
      const int last = std::max(range_[axis][1] - (axis == edge_axis), range_[axis][0]);
      inside += s.stride(axis) * std::clamp(s.coordinate(node, axis), range_[axis][0], last);
    }
    return inside;
  };
  const auto replaces = [](const std::vector<bool>& free, const auto& eps, int to, int from) {
    return free[to] && free[from] && is_dielectric(eps[to]) && is_dielectric(eps[from]) &&
           std::norm(eps[to] - eps[from]) > 1e-18;
  };
  for (int node = 0; node < s.nodes(); ++node) {
    if (const int from = nearest_inside(node, -1); replaces(s.free_node, s.eps_along, node, from))
      isolation.node_copies.emplace_back(node, from);
    for (int axis = 0; axis < 2; ++axis) {
      const int to = axis * s.nodes() + node;
      const int from = axis * s.nodes() + nearest_inside(node, axis);
      if (replaces(s.free_edge, s.eps, to, from)) isolation.edge_copies.emplace_back(to, from);
    }
  }
  return isolation;
}

void CoreWindow::widen_to(int node) {
  for (int axis = 0; axis < 2; ++axis) {
    const int at = section_.coordinate(node, axis);
    const std::vector<int>& valleys = valleys_[axis];
    // An edge that leaves the last node lies outside too.
    const auto above = std::min(std::ranges::upper_bound(valleys, at), valleys.end() - 1);
    range_[axis] = {std::min(range_[axis][0], *(above - 1)), std::max(range_[axis][1], *above)};
  }
}

void CoreWindow::widen_to_substrates() {
  for (int side = 0; side < 4; ++side) {
    const int axis = side / 2;
    const int end = side % 2;
    const int last = end * (section_.nodes(axis) - 1);
    if (section_.endless_side[axis][end] && all_guides_[axis][end] != last) range_[axis][end] = last;
  }
}

bool CoreWindow::in_endless_substrate(int node) const {
  const auto beyond = [&](int axis) {
    const int at = section_.coordinate(node, axis);
    return (section_.endless_side[axis][0] && at < all_guides_[axis][0]) ||
           (section_.endless_side[axis][1] && at > all_guides_[axis][1]);
  };
  return beyond(0) || beyond(1);
}

bool CoreWindow::holds(int node) const {
  const auto within = [&](int axis) {
    const int at = section_.coordinate(node, axis);
    return range_[axis][0] <= at && at <= range_[axis][1];
  };
  return within(0) && within(1);
}

}  // namespace oth::model
