#pragma once

#include "blas/dense.hpp"
#include "direct/fronts.hpp"

namespace oth {

/// Up to this order, inverting on the host costs less than starting cuSOLVER.
inline constexpr int largest_host_inverse = 400;

/// Solves with a dense square matrix on a device, after factoring it once.
class DenseSolver {
 public:
  enum class Symmetry { general, symmetric };

  /// Takes over `matrix`, which is row-major. A large symmetric one is factored as a front, without pivoting.
  /// Any other throws SingularMatrix if it is singular.
  DenseSolver(Vector matrix, int order, Symmetry symmetry = Symmetry::general);
  /// Replaces the right-hand sides, which lie end to end in `x`, by the solutions.
  void solve(Vector& x, bool transposed = false) const;

  static bool is_front(double order, Symmetry symmetry) {
    return symmetry == Symmetry::symmetric && order > largest_host_inverse;
  }
  /// The device memory that it keeps, and the most that it holds while factoring.
  static double kept_bytes(double order, Symmetry symmetry) {
    return (is_front(order, symmetry) ? 0.5 : 1) * order * order * sizeof(Complex);
  }
  static double peak_bytes(double order, Symmetry symmetry) {
    return (is_front(order, symmetry) ? 3 : 1) * order * order * sizeof(Complex);
  }

 private:
  void factor_as_front();

  int order_;
  /// LU factors or, for a small matrix on a GPU, the inverse. Empty for a front.
  Vector factors_;
  Buffer<int> pivots_;
  Buffer<Front> front_;
  FrontBatch batch_;
  FrontFactors front_factors_;
  mutable Vector product_;
};

namespace cuda {
/// These take the row-major matrix as its column-major transpose. `pivots` has room for a status as well.
bool factor_lu(Vector& matrix, int order, Buffer<int>& pivots);
void solve_lu(const Vector& factors, int order, const Buffer<int>& pivots, Vector& x, bool transposed);
}  // namespace cuda

}  // namespace oth
