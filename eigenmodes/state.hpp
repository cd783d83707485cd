#pragma once

#include <span>
#include <vector>

#include "blas/buffer.hpp"

namespace oth::eigenmodes {

/// The unknowns of a resonance. The circuits' currents stand beside the field, since without them the matrix
/// has poles in frequency, and those of a thin wire lie close to its resonances.
struct State {
  Vector field;
  /// The same on every rank.
  std::vector<Complex> currents;

  State copy() const { return {field.copy_to(field.device()), currents}; }
  void scale(Complex factor);
  void add(Complex factor, const State& other);
  double length() const;
};

/// x^H y for each x if `conjugate`, else x^T y.
std::vector<Complex> products(std::span<const State> x, const State& y, bool conjugate);
/// x^T y.
Complex product(const State& x, const State& y);
/// Of as many of the first states as there are weights.
State weighted_sum(std::span<const Complex> weights, std::span<const State> states);

/// Takes out of a state what lies in the span of an orthonormal basis.
void orthogonalise(State& state, std::span<const State> basis);
/// Adds a direction to an orthonormal basis, unless it is there already.
bool extend(std::vector<State>& basis, State direction);

}  // namespace oth::eigenmodes
