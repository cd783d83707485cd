#pragma once

#include <optional>
#include <span>

#include "operators/materials.hpp"
#include "operators/sparse_matrix.hpp"

namespace oth {

int rows_in(std::span<const Circuit> circuits);

/// Transposed if `grid` has the opposite Floquet phase of `original`.
std::vector<Circuit> at_phase_of(std::vector<Circuit> circuits, const Grid& original, const Grid& grid);

/// Collective. The system's circuits without their taps on fixed edges, where a correction is zero.
std::vector<Circuit> on_free_edges(const System& system);

/// The circuits' impedances or admittances, along the diagonal of one matrix.
SparseMatrix blocks_of(const Device& device, std::span<const Circuit> circuits,
                       std::vector<Complex> Circuit::* member);

/// Near a resonance of its impedance, a mode of L Z^-1 R may be far larger than curl curl on the circuit's
/// cells. If so, this replaces the admittance by (Z + R L / (j limit))^-1, which has no such mode, and
/// returns the limit.
std::optional<double> cap_admittance(Circuit& circuit, const Grid& grid);

/// R and L of some circuits, between this rank's part of a field and the rows of them all, end to end.
class CircuitTaps {
 public:
  /// Taps outside `layout` are another rank's.
  CircuitTaps(const Device& device, const FieldLayout& layout, std::span<const Circuit> circuits);

  int rows() const { return static_cast<int>(values_.size()); }
  /// The same on every rank.
  Vector& values() const { return values_; }

  /// Collective. Sets the values to R field.
  void read(const Complex* field) const;
  /// Collective. Adds `factor` times that.
  void add_reading(Complex factor, const Complex* field, kernels::EdgeMask mask = {}) const;
  /// Replaces the values by their product with a matrix.
  void multiply(const SparseMatrix& matrix) const;
  /// field += factor L values.
  void spread(Complex factor, Complex* field) const;

 private:
  SparseMatrix right_;
  SparseMatrix left_;
  mutable Vector values_;
  mutable Vector product_;
};

}  // namespace oth
