#include "mesh/grading.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace oth::model::automatic {
namespace {

constexpr int most_repairs = 200;
/// A span that is a whole number of cells but for rounding gets no extra one.
constexpr double count_rounding = 1e-6;

/// Adds the nodes after `nodes.back()`, up to and including `end`.
void fill_span(std::vector<double>& nodes, double end, const SizeField& field, double min_cell) {
  const std::size_t first = nodes.size();
  const double start = nodes.back();
  const double before = field.cells_before(start), wanted = field.cells_before(end) - before;
  for (int count = std::max(1.0, std::ceil(wanted - count_rounding));; --count) {
    nodes.resize(first);
    double narrowest = std::numeric_limits<double>::infinity();
    for (int cell = 1; cell <= count; ++cell) {
      const double x = cell == count ? end : field.position_after(before + wanted * cell / count);
      narrowest = std::min(narrowest, x - nodes.back());
      nodes.push_back(x);
    }
    if (count == 1 || narrowest >= min_cell * (1 - count_rounding)) return;
  }
}

/// Rounding each span up to whole cells leaves steps in width at the lines. These limits smooth them.
std::vector<Limit> repairs(const std::vector<double>& nodes, const SizeField& field, const Grading& grading) {
  std::vector<Limit> limits;
  const std::size_t cells = nodes.size() - 1;
  for (std::size_t i = grading.periodic ? 0 : 1; i < cells; ++i) {
    const std::size_t previous = (i + cells - 1) % cells;
    const double below = nodes[previous + 1] - nodes[previous], above = nodes[i + 1] - nodes[i];
    if (std::max(below, above) <= grading.max_ratio * std::min(below, above)) continue;
    const double width = std::min(std::min(below, above), 0.97 * field.width_at(nodes[i]));
    if (field.width_at(nodes[i]) > grading.min_cell * (1 + count_rounding))
      limits.push_back({nodes[i], nodes[i], width});
  }
  return limits;
}

/// To a millionth of the cell, which keeps the saved deck readable.
double shortened(double position, double width) {
  const double scale = std::pow(10.0, 6 - std::floor(std::log10(width)));
  return std::round(position * scale) / scale + 0.0;
}

}  // namespace

deck::MeshAxis compacted(const std::vector<double>& nodes, const std::vector<double>& lines) {
  deck::MeshAxis axis{.lines = {nodes[0]}};
  double run_width = 0;
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const double width = nodes[i] - nodes[i - 1];
    if (std::ranges::binary_search(lines, nodes[i - 1]) || std::abs(width - run_width) > 1e-9 * width) {
      axis.lines.push_back(0);
      axis.cells.push_back(0);
      run_width = width;
    }
    axis.lines.back() = std::ranges::binary_search(lines, nodes[i]) ? nodes[i] : shortened(nodes[i], width);
    ++axis.cells.back();
  }
  return axis;
}

SizeField Grading::field(std::vector<Limit> limits) const {
  for (Limit& limit : limits) limit.width = std::max(limit.width, min_cell);
  const double period = whole.high - whole.low;
  for (std::size_t i = 0, count = limits.size(); periodic && i < count; ++i) {
    const Limit limit = limits[i];
    if (limit.high < whole.low || limit.low > whole.high) continue;
    for (const double shift : {-period, period}) {
      limits.push_back(
          {std::max(limit.low, whole.low) + shift, std::min(limit.high, whole.high) + shift, limit.width});
    }
  }
  // A little under the ratio, which leaves room for the steps at the lines.
  return {{whole.low, whole.high, std::max(whole.width, min_cell)}, limits, std::pow(max_ratio, 0.95)};
}

deck::MeshAxis graded_axis(const std::vector<double>& lines, const std::vector<Limit>& limits,
                           const Grading& grading) {
  SizeField field = grading.field(limits);
  std::vector<double> nodes;
  for (int round = 0; round < most_repairs; ++round) {
    nodes = {lines.front()};
    for (std::size_t i = 1; i < lines.size(); ++i) fill_span(nodes, lines[i], field, grading.min_cell);
    std::vector<Limit> tighter = repairs(nodes, field, grading);
    if (tighter.empty()) break;
    tighter.insert(tighter.end(), field.limits().begin(), field.limits().end());
    field = grading.field(std::move(tighter));
  }
  return compacted(nodes, lines);
}

}  // namespace oth::model::automatic
