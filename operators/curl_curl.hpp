#pragma once

#include <memory>

#include "blas/linear_operator.hpp"
#include "operators/materials.hpp"

namespace oth {

/// A = C^T (1/mu) C - k^2 eps, on fields from `Slabs::allocate`. Rows of fixed edges give zero. Their
/// columns are kept, so a value held on metal drives its neighbours.
///
/// The system must outlive the operator. The first computes its coefficients; the second stores them.
std::unique_ptr<LinearOperator> make_matrix_free_operator(const Device& device, const System& system);
std::unique_ptr<LinearOperator> make_stored_operator(const Device& device, const System& system);

/// Zeroes a field on the fixed edges, and returns its norm.
double clear_fixed_edges(const MaterialMap& map, Vector& field);
/// Zeroes a field on the free edges, and returns its norm.
double clear_free_edges(const MaterialMap& map, Vector& field);

}  // namespace oth
