#include "eigenmodes/state.hpp"

#include "blas/level1.hpp"
#include "blas/several_vectors.hpp"

namespace oth::eigenmodes {
namespace {

/// Of a direction. What is left of it below this share may be rounding.
constexpr double least_new_share = 1e-7;

std::vector<const Vector*> fields_of(std::span<const State> states) {
  std::vector<const Vector*> fields;
  fields.reserve(states.size());
  for (const State& state : states) fields.push_back(&state.field);
  return fields;
}

}  // namespace

void State::scale(Complex factor) {
  zscal(factor, field);
  for (Complex& current : currents) current *= factor;
}

void State::add(Complex factor, const State& other) {
  zaxpy(factor, other.field, field);
  for (std::size_t row = 0; row < currents.size(); ++row) currents[row] += factor * other.currents[row];
}

double State::length() const { return std::sqrt(products({this, 1}, *this, true)[0].re); }

std::vector<Complex> products(std::span<const State> x, const State& y, bool conjugate) {
  std::vector<Complex> sums = dot_products(fields_of(x), y.field, conjugate);
  for (std::size_t n = 0; n < x.size(); ++n) {
    for (std::size_t row = 0; row < y.currents.size(); ++row)
      sums[n] += (conjugate ? conj(x[n].currents[row]) : x[n].currents[row]) * y.currents[row];
  }
  return sums;
}

Complex product(const State& x, const State& y) { return products({&x, 1}, y, false)[0]; }

State weighted_sum(std::span<const Complex> weights, std::span<const State> states) {
  State sum{states[0].field.like(), std::vector<Complex>(states[0].currents.size())};
  combine(weights, fields_of(states.first(weights.size())), sum.field);
  for (std::size_t n = 0; n < weights.size(); ++n) {
    for (std::size_t row = 0; row < sum.currents.size(); ++row)
      sum.currents[row] += weights[n] * states[n].currents[row];
  }
  return sum;
}

void orthogonalise(State& state, std::span<const State> basis) {
  if (!basis.empty()) state.add(-1, weighted_sum(products(basis, state, true), basis));
}

bool extend(std::vector<State>& basis, State direction) {
  const double whole = direction.length();
  // Once leaves too much behind if most of the direction goes.
  for (int pass = 0; pass < 2; ++pass) orthogonalise(direction, basis);
  const double left = direction.length();
  if (!(left > least_new_share * whole)) return false;
  direction.scale(1 / left);
  basis.push_back(std::move(direction));
  return true;
}

}  // namespace oth::eigenmodes
