#include "oth/linear_solver.hpp"

#include <limits>
#include <utility>

#include "solver/krylov.hpp"

namespace oth {

LinearResult solve(const LinearOperator& a, const Vector& b, Vector& x, const LinearOptions& options) {
  require_alike(b, x);
  const double scale = norm(b);
  if (scale == 0) {
    x.zero();
    return {};
  }
  const Method method = options.method == Method::automatic ? Method::bicgstab : options.method;
  Vector r = x.like();
  LinearResult result{.residual = std::numeric_limits<double>::infinity()};
  // Rounding parts the recurrence's residual from the true one, so the loop starts again while that helps.
  for (;;) {
    a.apply(x, r);
    zscal(-1, r);
    zaxpy(1, b, r);
    const double before = std::exchange(result.residual, norm(r) / scale);
    if (result.residual <= options.tolerance) {
      result.status = SolveStatus::converged;
      return result;
    }
    if (!std::isfinite(result.residual)) {
      result.status = SolveStatus::not_finite;
    } else if (result.converged() && result.residual > before / 2) {
      result.status = SolveStatus::stagnated;
    }
    if (!result.converged()) return result;

    // The margin leaves a new start room to halve the residual.
    const KrylovResult run = iterate(method, a, options.preconditioner, x, r,
                                     {.target = options.tolerance * scale / 4,
                                      .max_iterations = options.max_iterations - result.iterations});
    result.status = run.status;
    result.iterations += run.iterations;
  }
}

}  // namespace oth
