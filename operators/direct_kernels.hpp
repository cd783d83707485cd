#pragma once

#include "blas/batch.hpp"
#include "operators/differences.hpp"
#include "operators/dissection.hpp"
#include "operators/stencil_kernels.hpp"

namespace oth::kernels {

/// What fills a grid, indexed like a field.
struct EdgeMedium {
  /// Not zero on an edge that carries no unknown.
  const std::uint8_t* fixed;
  /// k^2 eps.
  const Complex* mass;
  /// 1/mu on the faces. Null if it is 1 everywhere.
  const Complex* face_weights;
  /// Couplings within cells. By site, indexed like the x component: one more than the cell's row, or 0. Null
  /// if there are none.
  const int* cell_numbers = nullptr;
  RowList cells{};
};

/// Writes the matrix of each leaf. A face or an edge in a side belongs to the leaf above that side, so that
/// the matrices add up to the operator.
struct WriteElements {
  static constexpr const char* name = "WriteElements";
  static constexpr int bytes = 3 * sizeof(Complex);
  FieldLayout layout;
  /// Without a Floquet phase.
  std::array<DifferenceView, 3> differences;
  /// The node at which the grid ends, or -1 if it is periodic.
  Point3 last_node;
  EdgeMedium medium;
  const Leaf* leaves;
  const int* places;
  const FrontLinks* links;
  Complex* workspace;

  /// One column for each doubled point of a leaf. That of an edge writes its row of the lower triangle.
  struct Block {
    int rows, columns;
    const WriteElements& all;
    Leaf leaf;
    Complex* element;

    OTH_HD void operator()(int /*row*/, int column) const {
      const int width = 2 * leaf.cells[0] + 1;
      const int depth = 2 * leaf.cells[1] + 1;
      const Point3 edge{column % width, column / width % depth, column / width / depth};
      const int own = place(edge);
      if (own < 0) return;
      const Index index = all.layout.index(edge[1] % 2 + 2 * (edge[2] % 2), site(edge));
      if (all.medium.fixed[index] != 0) {
        element[packed_index(own, own)] = 1;
        return;
      }
      if (owns(edge)) element[packed_index(own, own)] = -all.medium.mass[index];
      OTH_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        for (int step = -1; step <= 1 && edge[axis] % 2 == 0; step += 2) {
          Point3 face = edge;
          face[axis] += step;
          if (face[axis] > 0 && face[axis] < 2 * leaf.cells[axis] && owns(face))
            add_face(own, face, curl_entry(face, axis, -step));
        }
      }
      const int component = edge[1] % 2 + 2 * (edge[2] % 2);
      for (int slot = 0; slot < StencilRow::slots && all.medium.cell_numbers != nullptr; ++slot)
        add_cell(own, edge, component * StencilRow::slots + slot);
    }

   private:
    OTH_HD int place(const Point3& at) const {
      return all
          .places[leaf.places + (at[2] * (2 * leaf.cells[1] + 1) + at[1]) * (2 * leaf.cells[0] + 1) + at[0]];
    }

    OTH_HD Point3 site(const Point3& at) const {
      Point3 result{};
      OTH_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int node = leaf.corner[axis] + at[axis] / 2;
        result[axis] = node == all.layout.box.high[axis] ? 0 : node;
      }
      return result;
    }

    OTH_HD bool owns(const Point3& at) const {
      bool owned = true;
      OTH_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        owned &=
            at[axis] < 2 * leaf.cells[axis] || leaf.corner[axis] + leaf.cells[axis] == all.last_node[axis];
      return owned;
    }

    /// Of the curl on a face, for its edge that lies a step along `axis`.
    OTH_HD Complex curl_entry(const Point3& face, int axis, int step) const {
      const DifferenceView& d = all.differences[axis];
      // GCC's sanitizer miscompiles a subscript on the conditional itself.
      const Complex* const entries = step < 0 ? d.here : d.ahead;
      const Complex entry = entries[leaf.corner[axis] + face[axis] / 2];
      return face[(axis + 1) % 3] % 2 == 1 ? entry : -entry;
    }

    /// From the lowest corner of a cell to one of its edges.
    OTH_HD static Point3 offset_of(int tap) {
      const StencilRow::Edge edge = StencilRow{{}, StencilRow::cell, {}, 1}.edge(tap);
      return {2 * edge.site[0] + (edge.component == 0), 2 * edge.site[1] + (edge.component == 1),
              2 * edge.site[2] + (edge.component == 2)};
    }

    /// For the cell that has this edge as its `tap`.
    OTH_HD void add_cell(int own, const Point3& edge, int tap) const {
      Point3 corner = offset_of(tap);
      OTH_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        corner[axis] = edge[axis] - corner[axis];
        if (corner[axis] < 0 || corner[axis] == 2 * leaf.cells[axis]) return;
      }
      const int row = all.medium.cell_numbers[all.layout.index(0, site(corner))] - 1;
      if (row < 0) return;
      const RowList& cells = all.medium.cells;
      const Complex weight = -cells.rows[row].contrast * cells.weight(row, tap);
      for (int n = 0; n < cells.taps; ++n) {
        const Point3 offset = offset_of(n);
        const int other = place({corner[0] + offset[0], corner[1] + offset[1], corner[2] + offset[2]});
        if (other >= 0 && other <= own) element[packed_index(own, other)] += weight * cells.weight(row, n);
      }
    }

    OTH_HD void add_face(int own, const Point3& face, Complex weight) const {
      if (all.medium.face_weights != nullptr)
        weight *= all.medium.face_weights[all.layout.index(3 - face[1] % 2 - 2 * (face[2] % 2), site(face))];
      OTH_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        for (int step = -1; step <= 1 && face[axis] % 2 == 1; step += 2) {
          Point3 edge = face;
          edge[axis] += step;
          const int other = place(edge);
          if (other < 0 || other > own) continue;
          if (all.medium.fixed[all.layout.index(edge[1] % 2 + 2 * (edge[2] % 2), site(edge))] == 0)
            element[packed_index(own, other)] += weight * curl_entry(face, axis, step);
        }
      }
    }
  };

  OTH_HD Block block(int matrix) const {
    const Leaf& leaf = leaves[matrix];
    return {1, (2 * leaf.cells[0] + 1) * (2 * leaf.cells[1] + 1) * (2 * leaf.cells[2] + 1), *this, leaf,
            workspace + links[matrix].element};
  }
};

/// An edge in the seams of a periodic grid, and its copies in the rim of the root.
struct SeamEdge {
  int unknown = 0;
  int copies = 0;
  std::array<int, 4> places{};
  /// The field of each copy over that of the edge.
  std::array<Complex, 4> phases{};

  OTH_HD Complex phase(int copy, bool opposite) const { return opposite ? conj(phases[copy]) : phases[copy]; }
};

/// The matrix of the seams, from the root's complement.
struct JoinSeams {
  static constexpr const char* name = "JoinSeams";
  static constexpr int bytes = 5 * sizeof(Complex);
  int order;
  const SeamEdge* edges;
  const Complex* complement;
  Complex* matrix;

  OTH_HD void operator()(Index i) const {
    const SeamEdge& row = edges[i / order];
    const SeamEdge& column = edges[i % order];
    Complex sum;
    for (int m = 0; m < row.copies; ++m) {
      for (int n = 0; n < column.copies; ++n) {
        const int a = row.places[m];
        const int b = column.places[n];
        sum += row.phase(m, true) * column.phase(n, false) *
               complement[packed_index(std::max(a, b), std::min(a, b))];
      }
    }
    matrix[i] = sum;
  }
};

/// Collects the right-hand sides of the seams from the fields and the rim, or hands their solutions back.
struct ExchangeSeams {
  static constexpr const char* name = "ExchangeSeams";
  static constexpr int bytes = 4 * sizeof(Complex);
  int order;
  const SeamEdge* edges;
  Complex* fields;
  Index field_stride;
  Complex* rim;
  Index rim_stride;
  Complex* seams;
  bool transposed;
  bool back;

  OTH_HD void operator()(Index i) const {
    const SeamEdge& edge = edges[i % order];
    Complex& field = fields[i / order * field_stride + edge.unknown];
    Complex* const copies = rim + i / order * rim_stride;
    if (back) {
      field = seams[i];
      for (int n = 0; n < edge.copies; ++n) copies[edge.places[n]] = edge.phase(n, transposed) * field;
    } else {
      Complex sum = field;
      for (int n = 0; n < edge.copies; ++n) sum += edge.phase(n, !transposed) * copies[edge.places[n]];
      seams[i] = sum;
    }
  }
};

}  // namespace oth::kernels
