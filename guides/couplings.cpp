#include "guides/couplings.hpp"

#include <algorithm>

namespace oth::model {

Couplings::Couplings(const GuideSection& section) {
  if (section.tensors.empty()) return;
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (section.free_edge[edge] && section.tensors[edge].interface.exists())
      entries_[{edge, edge}] = to_std(section.tensors[edge].mean) - section.eps[edge];
  }
  for (int node = 0; node < section.nodes(); ++node) {
    if (section.coordinate(node, 0) + 1 < section.nodes(0) &&
        section.coordinate(node, 1) + 1 < section.nodes(1))
      add_cell(section, node);
  }
}

void Couplings::add_cell(const GuideSection& section, int node) {
  // The guide is uniform, so each transverse edge stands for two of the cell's. Those along it come last.
  constexpr int transverse = 8;
  std::array<int, CellTerm::edges> edges{};
  for (int n = 0; n < CellTerm::edges; ++n) {
    const int axis = n / 4;
    edges[n] = axis * section.nodes() + node +
               (n < transverse ? n % 2 * section.stride(1 - axis) : n % 2 + n / 2 % 2 * section.stride(1));
  }
  const auto edge_of = [&](int n) {
    const bool free =
        n < transverse ? section.free_edge[edges[n]] : section.free_node[edges[n] - section.edges()];
    return free ? section.tensors[edges[n]] : CellTerm::Edge{};
  };
  if (std::ranges::none_of(edges, [&](int edge) { return section.tensors[edge].interface.exists(); })) return;
  const CellTerm term(edge_of);
  const double area = section.length(edges[0]) * section.length(edges[4]);
  for (int n = 0; n < transverse * transverse; ++n) {
    const int row = edges[n / transverse];
    const double weight = term.weights[n / transverse] * term.weights[n % transverse];
    if (weight != 0)
      entries_[{row, edges[n % transverse]}] -= to_std(term.strength) * weight * area / section.area(row);
  }
}

}  // namespace oth::model
