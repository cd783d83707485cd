#pragma once

#include <functional>

#include "blas/linear_operator.hpp"
#include "solver/options.hpp"

namespace oth {

struct KrylovControl {
  /// The loop ends at the first iteration whose residual norm is at most this.
  double target = 0;
  Index max_iterations = 100000;
  /// Iterations that are queued between looks at the device.
  int check_interval = 1;
  /// Writes the square of the caller's own norm of a residual into device memory. Empty: the 2-norm.
  std::function<void(const Vector& residual, double* squared_norm)> measure;
  /// Gets the iteration count and the norm at each look. Returning false stops the loop.
  std::function<bool(Index iterations, double residual)> watch;
};

struct KrylovResult {
  SolveStatus status = SolveStatus::converged;
  Index iterations = 0;
  /// The norm of the residual as the recurrence carried it. Rounding can part it from the true one.
  double residual = 0;
  /// What a first guess of the caller's left of it, or 0.
  double guessed_residual = 0;
};

/// Improves x towards the solution of A x = b. `r` holds b - A x on entry, and the recurrence's residual on
/// return. `preconditioner` may be null. COCG, which `automatic` stands for, needs both to be complex
/// symmetric.
KrylovResult iterate(Method method, const LinearOperator& a, const LinearOperator* preconditioner, Vector& x,
                     Vector& r, const KrylovControl& control);

/// The vectors that `iterate` allocates.
int work_vectors(Method method, bool preconditioned);

}  // namespace oth
