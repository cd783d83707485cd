#pragma once

#include <stdexcept>

#include "eigenmodes/state.hpp"
#include "operators/circuits.hpp"
#include "physics/problem.hpp"

// An eigenvalue is the square of the vacuum wavenumber. That of a mode that decays has a positive imaginary
// part.
namespace oth::eigenmodes {

double eigenvalue_at(double hz);
Complex frequency_of(Complex eigenvalue);
/// Whether it has a PML.
bool is_open(const deck::Description& description);

/// What all parts of one search share.
struct Setting {
  const Model& model;
  Device device;
  SolverOptions options;
  SolveObserver observer;
  /// So far.
  int solves = 0;
  Index iterations = 0;

  const deck::EigenmodeRequest& request() const { return *model.description().eigenmodes; }
  /// Relative, in the field of a mode and in the residual of a solve, which has only a correction to find.
  double tolerance() const { return std::min(100 * options.tolerance, 1e-3); }
  bool open() const { return is_open(model.description()); }
  /// Whether a mode with this eigenvalue is looked for.
  bool covers(Complex eigenvalue) const;
};

/// Ends a search whose solve has failed or was stopped.
class SolveFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The inverse of the matrix near one frequency. It lies a little off the real axis, on the side where there
/// are no modes, so that it exists at a resonance too.
class Shift {
 public:
  Shift(Setting& setting, double hz);

  double hz() const { return hz_; }
  Complex eigenvalue() const;
  /// Its PML is a stretch of space that absorbs at other frequencies too.
  const Grid& grid() const { return system_.grid; }

  /// Throws SolveFailed.
  State solve(State source);
  /// The same for each `number`, however the grid is cut.
  State random_state(int number) const;

  // A state's currents are scaled to the size of its field. These three are R, L and Z in that scale.
  std::vector<Complex> voltages(const Vector& field) const;
  void add_currents(Complex factor, const std::vector<Complex>& currents, Vector& field) const;
  std::vector<Complex> drops(const std::vector<Circuit>& circuits,
                             const std::vector<Complex>& currents) const;

 private:
  Setting& setting_;
  double hz_;
  System system_;
  CircuitTaps taps_;
  double current_scale_ = 0;
  FieldSolver solver_;
};

}  // namespace oth::eigenmodes
