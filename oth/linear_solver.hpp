#pragma once

#include "blas/linear_operator.hpp"
#include "solver/options.hpp"

namespace oth {

struct LinearOptions {
  /// BiCGStab suits any matrix. COCG is faster, and needs it and the preconditioner to be complex symmetric.
  Method method = Method::bicgstab;
  /// An approximate inverse, or null.
  const LinearOperator* preconditioner = nullptr;
  /// On |b - A x| / |b|.
  double tolerance = 1e-8;
  Index max_iterations = 100000;
};

struct [[nodiscard]] LinearResult {
  SolveStatus status = SolveStatus::converged;
  Index iterations = 0;
  /// |b - A x| / |b|, recomputed from the x that is returned.
  double residual = 0;

  bool converged() const { return status == SolveStatus::converged; }
};

/// Solves A x = b on the device of the vectors. `x` holds the initial guess.
LinearResult solve(const LinearOperator& a, const Vector& b, Vector& x, const LinearOptions& options = {});

}  // namespace oth
