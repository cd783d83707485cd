#pragma once

#include "blas/linear_operator.hpp"
#include "solver/residual_norm.hpp"

namespace oth {

/// Collective. Takes steps along the residual r of the field u, and keeps both up to date, until its norm is
/// below `target` or no longer falls. Rounding leaves a rough error, which a few such steps take out.
void smooth(const LinearOperator& matrix, const ResidualNorm& norm, double target, Vector& u, Vector& r);

}  // namespace oth
