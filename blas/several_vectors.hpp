#pragma once

#include <span>
#include <vector>

#include "blas/buffer.hpp"

// Level-1 operations on several vectors, in fewer passes over memory than one call for each would take.

namespace oth {

/// x^H y for each x if `conjugate`, else x^T y.
std::vector<Complex> dot_products(std::span<const Vector* const> x, const Vector& y, bool conjugate);

/// y = the sum of the x, each times its weight.
void combine(std::span<const Complex> weights, std::span<const Vector* const> x, Vector& y);

}  // namespace oth
