#pragma once

#include <vector>

#include "mesh/mesh.hpp"

namespace oth::model {

struct Weight {
  int index = 0;
  double weight = 0;
};

/// How E along `axis`, which lives in cells, gives its value at a node. It is linear, even about a PEC wall
/// and odd about a PMC one. A `plain_mean` ignores the widths, and extrapolates at the boundary.
std::array<Weight, 2> cells_to_node(const Mesh& mesh, int axis, int node, bool plain_mean);

/// Linear weights of nodes, for a position in the mesh.
std::vector<Weight> node_weights(const Mesh& mesh, int axis, double position);
/// Linear weights of cells for E along `axis`.
std::vector<Weight> cell_weights(const Mesh& mesh, int axis, double position);

/// Visits each site of a product of three rows, with its three weights.
template <class Visit>
void for_each_product(const std::array<std::vector<Weight>, 3>& weights, const Visit& visit) {
  for (const Weight& z : weights[2]) {
    for (const Weight& y : weights[1]) {
      for (const Weight& x : weights[0])
        visit(Point3{x.index, y.index, z.index}, Vec3{x.weight, y.weight, z.weight});
    }
  }
}

}  // namespace oth::model
