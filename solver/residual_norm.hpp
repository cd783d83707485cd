#pragma once

#include "operators/materials.hpp"

namespace oth {

/// The norm that a solve is judged in. A good conductor's row of A, and a wave's source on it, are millions
/// of times larger than other rows. Unweighted they would hide every error outside the metal, so they are
/// scaled down to the size of the rest. Without such rows this is the 2-norm.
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
  /// Multiplies each row by the square of its weight.
  void weigh(const Vector& r, Vector& out) const;

 private:
  double norm_with(const Buffer<double>& squared_weights, const Vector& r) const;

  const MaterialMap& map_;
  const MaterialId* edges_;
  Buffer<double> squared_weights_;
  Buffer<double> charge_weights_;
  Vector inverses_;
};

}  // namespace oth
