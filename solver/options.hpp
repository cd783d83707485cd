#pragma once

#include <functional>
#include <string>
#include <vector>

#include "blas/complex.hpp"
#include "solver/choices.hpp"

namespace oth {

enum class OperatorMode { matrix_free, stored_matrix };

struct SolverOptions {
  OperatorMode mode = OperatorMode::matrix_free;
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  /// On the recomputed residual of the whole system, relative to its right-hand side. See ResidualNorm.
  double tolerance = 1e-6;
  Index max_iterations = 100000;
  /// The residual of a first guess must also fall by this factor, as far as rounding allows.
  double guess_reduction = 1;
};

/// The solves that one model is likely to need.
struct SweepSize {
  int frequencies = 1;
  /// At each of them.
  int sources = 1;
};

enum class SolveStatus { converged, iteration_limit, stagnated, breakdown, not_finite, stopped };

struct Progress {
  Index iteration = 0;
  /// Relative, as the iteration estimates it.
  double residual = 1;
};

/// How a caller follows a solve. Either may be left empty.
struct SolveObserver {
  /// Called every few iterations. Returning false stops the solve.
  std::function<bool(const Progress&)> progress;
  /// Receives one line for each choice or change of method, with the reason.
  std::function<void(const std::string&)> note;
};

struct SolveReport {
  SolveStatus status = SolveStatus::converged;
  /// Those in use at the end; never `automatic`.
  Method method = Method::cocg;
  Preconditioner preconditioner = Preconditioner::none;
  Index iterations = 0;
  /// Recomputed from the returned field by the selected operator.
  double residual = 0;
  /// With the set-up of the preconditioner, if this solve made it.
  double seconds = 0;
  /// The part of `seconds` that was set-up.
  double setup_seconds = 0;
  std::vector<Progress> history;
  /// Unless converged: why not, and the remedy if there is one.
  std::string explanation;

  bool converged() const { return status == SolveStatus::converged; }
};

}  // namespace oth
