#pragma once

#include "blas/linear_operator.hpp"
#include "eigenmodes/shift.hpp"

namespace oth::eigenmodes {

struct Mode {
  Complex eigenvalue;
  State state;
};

/// The matrix [A, L; R, -Z] as a function of the eigenvalue x. Materials are known only at real frequencies,
/// so it is a + b x + c / x through three of them, which is exact for dielectrics, inductance and
/// capacitance. All have the grid of the shift.
class Pencil {
 public:
  static constexpr int nodes = 3;
  using Weights = std::array<Complex, nodes>;

  /// It holds from the real axis up to the eigenvalue, and as far to either side. `shift` must outlive it.
  Pencil(const Setting& setting, const Shift& shift, Complex eigenvalue);

  bool holds_at(Complex eigenvalue) const;
  /// The sums of its three matrices that give it, and minus its derivative.
  Weights value_at(Complex eigenvalue) const;
  Weights mass_at(Complex eigenvalue) const;
  State apply(const Weights& weights, const State& state) const;

  /// Whether the PML's strength has a say in how fast a mode decays. A true mode does not feel it.
  bool feels_pml(const Mode& mode) const;
  /// Whether it is a standing wave between the absorbing faces, and no resonance of the model.
  bool belongs_to_pml(const Mode& mode) const;

 private:
  double node_at(int node) const { return centre_ + (node - 1) * step_; }
  double share_in_pml(const Vector& field) const;

  const Setting& setting_;
  const Shift& shift_;
  double centre_;
  double step_;
  /// Without their circuits.
  std::array<System, nodes> systems_;
  std::array<std::vector<Circuit>, nodes> circuits_;
  std::array<std::unique_ptr<LinearOperator>, nodes> matrices_;
};

/// Of an eigenvalue. A smaller imaginary part is lost in rounding.
inline constexpr double least_decay = 1e-9;

}  // namespace oth::eigenmodes
