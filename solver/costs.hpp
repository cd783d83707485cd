#pragma once

#include "operators/grid.hpp"
#include "solver/options.hpp"

namespace oth {

/// Forecasts for the parts of a solve on one grid. Seconds are those of one rank alone, so that the count of
/// ranks does not change the choice of method. Bytes are those of the fullest rank.
struct Costs {
  Rates rates;
  bool gpu;
  Box grid;
  int slabs = 1;

  double field_bytes() const { return vector_bytes(grid); }
  /// A vector over a box that is shared out evenly, with its ghost planes.
  double vector_bytes(const Box& box) const;
  /// The tables of a layered inverse over so many planes, shared out evenly.
  double inverse_bytes(int planes) const;
  double basis_bytes() const;
  /// The field, the residual, the material ids and, if it is stored, the matrix.
  double system_bytes(bool magnetic, OperatorMode mode) const;
  /// The work vectors of a loop on the whole system, and its preconditioner.
  double whole_system_bytes(Method method, bool layered, bool symmetric) const;

  /// One application of the layered inverse within some tiers of planes.
  double inverse_seconds(const std::vector<Box>& tiers) const;
  /// Streaming vectors over a box.
  double pass_seconds(const Box& box, double passes, double launches) const;
};

/// The method that a solve starts with.
Method first_method(Method asked, bool symmetric);
/// BiCG on an unsymmetric grid keeps a transposed copy of its preconditioner.
int preconditioner_copies(Method method, bool symmetric);

}  // namespace oth
