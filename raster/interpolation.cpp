#include "raster/interpolation.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model {

std::array<Weight, 2> cells_to_node(const Mesh& mesh, int axis, int node, bool plain_mean) {
  const int cells = mesh.cells(axis);
  int lower = node - 1;
  if ((node == 0 || node == cells) && !mesh.periodic(axis)) {
    const Boundary boundary = mesh.end(axis, node > 0);
    const int inner = node == 0 ? 0 : cells - 1;
    if (boundary == Boundary::pmc) return {{{inner, 0}, {inner, 0}}};
    if (boundary == Boundary::pec || cells == 1) return {{{inner, 1}, {inner, 0}}};
    lower = node == 0 ? 0 : cells - 2;
  }
  const double linear = (mesh.node(axis, node) - mesh.centre(axis, lower)) /
                        (mesh.centre(axis, lower + 1) - mesh.centre(axis, lower));
  const double upper = plain_mean ? node - lower - 0.5 : linear;
  return {{{lower, 1 - upper}, {lower + 1, upper}}};
}

std::vector<Weight> node_weights(const Mesh& mesh, int axis, double position) {
  const int cell = mesh.cell_at(axis, position);
  const double upper = (position - mesh.node(axis, cell)) / mesh.width(axis, cell);
  if (upper < 1e-9 || upper > 1 - 1e-9) return {{cell + (upper > 0.5), 1}};
  return {{cell, 1 - upper}, {cell + 1, upper}};
}

std::vector<Weight> cell_weights(const Mesh& mesh, int axis, double position) {
  const int cell = mesh.cell_at(axis, position);
  const double offset = 2 * (position - mesh.centre(axis, cell)) / mesh.width(axis, cell);
  const double towards_node = std::min(std::abs(offset), 1.0);
  if (towards_node < 1e-9) return {{cell, 1}};
  std::vector<Weight> weights{{cell, 1 - towards_node}};
  for (const Weight& part : cells_to_node(mesh, axis, cell + (offset > 0), false)) {
    if (part.index == cell) {
      weights[0].weight += towards_node * part.weight;
    } else {
      weights.push_back({part.index, towards_node * part.weight});
    }
  }
  return weights;
}

}  // namespace oth::model
