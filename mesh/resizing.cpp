#include "mesh/resizing.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "mesh/grading.hpp"

namespace oth::model::automatic {
namespace {

/// Nearer 1, the two meshes would differ too little beside the noise of rounding spans to whole cells.
constexpr double thinning = 1.5;

struct Ruling {
  std::vector<double> lines;
  std::vector<double> nodes;
};

/// With the `held` cells of `first` in the place of its own. Their nodes count as lines.
Ruling with_held_cells(const Ruling& ruling, const std::vector<double>& first,
                       const std::vector<bool>& held) {
  std::set<double> borders;
  for (std::size_t cell = 0; cell < held.size(); ++cell) {
    if (held[cell]) borders.insert({first[cell], first[cell + 1]});
  }
  if (borders.empty()) return ruling;
  const auto distance_to_border = [&](double x) {
    const auto above = borders.lower_bound(x);
    return std::min(above == borders.end() ? HUGE_VAL : *above - x,
                    above == borders.begin() ? HUGE_VAL : x - *std::prev(above));
  };
  std::set<double> lines = borders;
  lines.insert({ruling.nodes.front(), ruling.nodes.back()});
  std::set<double> nodes = lines;
  for (std::size_t i = 1; i + 1 < ruling.nodes.size(); ++i) {
    const double x = ruling.nodes[i];
    if (held[std::ranges::upper_bound(first, x) - first.begin() - 1]) continue;
    const bool is_line = std::ranges::binary_search(ruling.lines, x);
    const double width = (ruling.nodes[i + 1] - ruling.nodes[i - 1]) / 2;
    if (distance_to_border(x) < (is_line ? 0.01 : 0.5) * width) continue;
    nodes.insert(x);
    if (is_line) lines.insert(x);
  }
  return {{lines.begin(), lines.end()}, {nodes.begin(), nodes.end()}};
}

/// With the same lines, and fewer cells between them.
Ruling thinned(const Ruling& ruling) {
  if (ruling.nodes.size() <= 3) return ruling;
  Ruling thin{ruling.lines, {ruling.lines.front()}};
  auto start = ruling.nodes.begin();
  for (std::size_t span = 1; span < ruling.lines.size(); ++span) {
    const auto end = std::lower_bound(start, ruling.nodes.end(), ruling.lines[span]);
    const int cells = static_cast<int>(end - start);
    const int fewer = static_cast<int>(std::lround(cells / thinning));
    for (int node = 1; node < fewer; ++node) {
      const auto below = start + node * cells / fewer;
      thin.nodes.push_back(std::lerp(*below, *(below + 1), 1.0 * (node * cells % fewer) / fewer));
    }
    thin.nodes.push_back(*end);
    start = end;
  }
  return thin;
}

}  // namespace

std::vector<Bounds> hairlines(const deck::Description& deck, const std::vector<Part>& parts,
                              const std::vector<ThinWire>& wires) {
  std::vector<Bounds> lines;
  for (const Part& part : parts) {
    const std::optional<geometry::CentreLine> line = part.solid->centre_line();
    for (std::size_t i = 1; line && line->wire && line->radii[0] == 0 && i < line->points.size(); ++i)
      lines.push_back(Bounds::between(line->points[i - 1], line->points[i]));
  }
  const auto add_gap = [&](const deck::Gap& gap) {
    if (const Bounds bounds{gap.from, gap.to}; bounds.flat_axes() == 2 && !gap_as_wire(gap, wires, parts))
      lines.push_back(bounds);
  };
  for (const deck::Port& port : deck.ports) add_gap(port.gap);
  for (const deck::Load& load : deck.loads) add_gap(load.gap);
  for (const deck::Feed& feed : deck.feeds) lines.push_back({feed.edge.at, feed.edge.at});
  for (const deck::EdgeLoad& load : deck.edge_loads) lines.push_back({load.edge.at, load.edge.at});
  return lines;
}

std::vector<bool> held_cells(const std::vector<double>& nodes, int axis,
                             const std::vector<Bounds>& hairlines) {
  std::vector<bool> held(nodes.size() - 1);
  const double slack = 1e-9 * (nodes.back() - nodes.front());
  for (const Bounds& line : hairlines) {
    const bool runs_along = line.flat_axes() == 2 && !line.flat(axis);
    if (runs_along) continue;
    const auto first = std::lower_bound(nodes.begin() + 1, nodes.end(), line.low[axis] - slack) - 1;
    const auto last = std::upper_bound(first, nodes.end() - 1, line.high[axis] + slack);
    std::fill(held.begin() + (first - nodes.begin()), held.begin() + (last - nodes.begin()), true);
  }
  return held;
}

deck::MeshAxis resized_axis(const Survey& survey, int axis,
                            const std::function<RuledAxis(const std::vector<Limit>&)>& rule) {
  const deck::Refinement& refinement = survey.deck.automatic_mesh.refinement;
  RuledAxis ruled = rule({});
  if (refinement.limits[axis].empty() && !refinement.thinned) return ruled.cells;

  const std::vector<double> first = ruled.cells.nodes();
  std::vector<Limit> limits;
  for (const auto& [low, high, width] : refinement.limits[axis]) limits.push_back({low, high, width});
  if (!limits.empty()) ruled = rule(limits);
  Ruling ruling =
      with_held_cells({ruled.lines, ruled.cells.nodes()}, first,
                      held_cells(first, axis, hairlines(survey.deck, survey.parts, survey.wires)));
  if (refinement.thinned) ruling = thinned(ruling);
  return compacted(ruling.nodes, ruling.lines);
}

}  // namespace oth::model::automatic
