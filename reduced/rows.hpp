#pragma once

#include "operators/circuits.hpp"
#include "operators/stencil_rows.hpp"

namespace oth {

struct Structure;

/// The rows of B that are no single edges. A reduced vector holds their currents after those of the edges.
/// All rows have a norm of about 1, so that no kind of them swamps the others in a sum.
struct LocalRows {
  StencilRows faces;
  StencilRows cells;
  /// Every rank lists them all, and the first holds their currents. Their Z is minus their impedance.
  std::vector<Circuit> circuits;

  /// In this rank's part of a reduced vector.
  Index first_face = 0;
  Index first_cell = 0;
  Index first_circuit = 0;
  Index end = 0;

  /// On all ranks.
  Index total() const { return faces.total() + cells.total() + rows_in(circuits); }
  /// Calls `use(list, place of its first row)` for the faces and for the cells.
  template <class Use>
  void for_stencils(const Use& use) const {
    use(faces, first_face);
    use(cells, first_cell);
  }
};

/// Whether both ends of all its edges are among these nodes.
bool lies_within(const Box& nodes, const Circuit& circuit);

/// The products of a structure's local rows with reduced vectors, at the Floquet phase of one grid. They
/// leave alone what they do not name. The structure must outlive it, and its calls are collective.
class RowProducts {
 public:
  RowProducts(const Structure& structure, const Grid& grid);

  /// Sets the rows of a vector to B times its edges.
  void read(Vector& vector) const;
  /// Adds B^T times the rows of `j` to the edges of the vector that starts at `offset` in `out`.
  void spread(const Complex* j, Vector& out, Index offset = 0) const;
  /// Sets the rows of `out` to Z times those of `j`, less B times the edges of `out`.
  void finish_product(const Complex* j, Complex* out) const;
  /// Adds to the edges of `out` the residual of the whole system that the rows of a reduced one stand for.
  /// It uses the rows of `out` up.
  void spread_residual(const Complex* residual, Vector& out) const;

 private:
  RowProducts(const Structure& structure, const Grid& grid, std::vector<Circuit> circuits);
  /// Sets the taps' values to the circuits' rows of a vector, on every rank.
  void share(const Complex* vector) const;

  const Structure& structure_;
  const LocalRows& rows_;
  kernels::RowFrame frame_;
  CircuitTaps taps_;
  SparseMatrix impedances_;
  /// Capped, as the norm of the whole system caps them.
  SparseMatrix admittances_;
};

}  // namespace oth
