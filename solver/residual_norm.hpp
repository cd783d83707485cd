#pragma once

#include <optional>

#include "operators/circuits.hpp"

namespace oth {

/// The norm that a solve is judged in. A good conductor's row of A, and a wave's source on it, are millions
/// of times larger than other rows. Unweighted they would hide every error outside the metal, so they are
/// scaled down to the size of the rest. So is a mode of a circuit whose impedance nearly vanishes. Without
/// either this is the 2-norm.
class ResidualNorm {
 public:
  ResidualNorm(const Device& device, const System& system);

  bool weighted() const { return !squared_weights_.empty(); }
  /// Only if `weighted`. The square goes to device memory.
  void measure(const Vector& r, double* squared_norm) const;
  /// Clears r on the fixed edges, and returns its norm.
  double clear_and_measure(Vector& r) const;

  /// The error in u that r can stand for. On the fields of charges A is only k^2 eps, so on electrically
  /// small cells this can be large although r is small beside b.
  double charge_error(const Vector& r) const;

  /// Only if `weighted`. Solves the rows of good conductors by their diagonals, which takes the large part
  /// out of the residual before it can cost other rows their digits.
  void settle_conductors(const Vector& r, Vector& u) const;
  /// Whether some circuit has such a mode, which turns a small error in its voltage into a large one in its
  /// current.
  bool has_stiff_circuits() const { return stiff_.has_value(); }
  /// The same for those modes alone.
  void settle_circuits(const Vector& r, Vector& u) const;
  /// Multiplies by the weights, and by their adjoint.
  void weigh(const Vector& r, Vector& out) const;

 private:
  /// Their weight is 1 - L M R, where M is the capped admittance over j times its limit.
  struct StiffCircuits {
    CircuitTaps taps;
    SparseMatrix impedances, projection, adjoint;
  };

  void find_stiff_circuits(const Device& device, const System& system);
  /// Returns the values of r, or of `copy` with the circuits' weight applied to it.
  const Complex* without_stiff_modes(const Vector& r, Vector& copy) const;
  double norm_with(const Buffer<double>& squared_weights, const Vector& r) const;

  const MaterialMap& map_;
  const MaterialId* edges_;
  Buffer<double> squared_weights_;
  Buffer<double> charge_weights_;
  Vector inverses_;
  std::optional<StiffCircuits> stiff_;
};

}  // namespace oth
