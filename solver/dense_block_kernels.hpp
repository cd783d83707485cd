#pragma once

#include "operators/layout.hpp"

// Between an edge (c, x, y, z) and an edge (c', x', y', z'), with F and B the forward and backward transforms
// and g the modal response of plane (c, z) to plane (c', z'):
//   G = sum over m of Bx[x, m] Fx[m, x'] (sum over n of By[y, n] Fy[n, y'] g[n, m]).
// The inner sum is shared by all edges of a line along x.

namespace oth::kernels {

struct EdgeLine {
  int component, y, z;
  friend bool operator==(const EdgeLine&, const EdgeLine&) = default;
};

struct BlockEdge {
  /// In the reduced vectors of the rank that has it.
  Index position;
  int line;
  int x;
};

/// Picks all the edges' columns of Fx, and the rows of Bx for some of them.
struct GatherTransforms {
  static constexpr const char* name = "GatherTransforms";
  static constexpr int bytes = 4 * sizeof(Complex);
  const BlockEdge* edges;
  const EdgeLine* lines;
  Index order, first_row, last_row;
  int x_modes, x_sites;
  std::array<const Complex*, 3> forward, backward;
  Complex* rows;
  Complex* columns;

  OTH_HD void operator()(Index i) const {
    const Index e = i / x_modes;
    const Index m = i % x_modes;
    const int component = lines[edges[e].line].component;
    if (e >= first_row && e < last_row)
      rows[i - first_row * x_modes] = backward[component][m * x_sites + edges[e].x];
    columns[m * order + e] = forward[component][edges[e].x * Index{x_modes} + m];
  }
};

/// The inner sum, from one source line to every line.
struct SumOverYModes {
  static constexpr const char* name = "SumOverYModes";
  static constexpr int bytes = sizeof(Complex);
  const EdgeLine* lines;
  int x_modes, y_modes, y_sites, low, planes;
  /// The source line's column of Fy.
  const Complex* forward;
  std::array<const Complex*, 3> backward, response;
  Complex* sums;

  OTH_HD void operator()(Index i) const {
    const EdgeLine line = lines[i / x_modes];
    const Complex* row = backward[line.component] + Index{line.y} * y_modes;
    const Complex* g = response[line.component] + Index{line.z - low} * x_modes + i % x_modes;
    Complex sum;
    for (Index n = 0; n < y_modes; ++n)
      sum = multiply_add(row[n] * forward[n * y_sites], g[n * planes * x_modes], sum);
    sums[i] = sum;
  }
};

/// Minus each edge's row of Bx times its line's sums.
struct WeighRows {
  static constexpr const char* name = "WeighRows";
  static constexpr int bytes = 2 * sizeof(Complex);
  const BlockEdge* edges;
  int x_modes;
  const Complex* rows;
  const Complex* sums;
  Complex* weighed;

  OTH_HD void operator()(Index i) const {
    weighed[i] = -rows[i] * sums[Index{edges[i / x_modes].line} * x_modes + i % x_modes];
  }
};

struct AddImpedances {
  static constexpr const char* name = "AddImpedances";
  static constexpr int bytes = 3 * sizeof(Complex);
  Index first_row, order;
  const Complex* impedances;
  Complex* matrix;
  OTH_HD void operator()(Index e) const { matrix[e * order + first_row + e] += impedances[first_row + e]; }
};

/// An entry of a sparse vector over the block's edges.
struct BlockEntry {
  Complex value;
  Index edge;
};

/// Adds left right^T to the rows from `first_row` on.
struct AddOuterProduct {
  static constexpr const char* name = "AddOuterProduct";
  static constexpr int bytes = 2 * sizeof(Complex);
  const BlockEntry* left;
  const BlockEntry* right;
  Index right_entries, first_row, order;
  Complex* matrix;
  OTH_HD void operator()(Index i) const {
    const BlockEntry row = left[i / right_entries];
    const BlockEntry column = right[i % right_entries];
    matrix[(row.edge - first_row) * order + column.edge] += row.value * column.value;
  }
};

struct GatherEdges {
  static constexpr const char* name = "GatherEdges";
  static constexpr int bytes = 3 * sizeof(Complex);
  const BlockEdge* edges;
  const Complex* field;
  Complex* packed;
  OTH_HD void operator()(Index e) const { packed[e] = field[edges[e].position]; }
};

struct ScatterEdges {
  static constexpr const char* name = "ScatterEdges";
  static constexpr int bytes = 3 * sizeof(Complex);
  const BlockEdge* edges;
  const Complex* packed;
  Complex* field;
  OTH_HD void operator()(Index e) const { field[edges[e].position] = packed[e]; }
};

}  // namespace oth::kernels
