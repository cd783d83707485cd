#include "blas/cuda/backend.cuh"
#include "direct/dense_solver.hpp"

namespace oth::cuda {

bool factor_lu(Vector& matrix, int order, Buffer<int>& pivots) {
  const cusolverDnHandle_t handle = activate(matrix.device()).cusolver();
  auto* values = reinterpret_cast<cuDoubleComplex*>(matrix.data());
  int work_size = 0;
  check(vendor().zgetrf_work_size(handle, order, order, values, order, &work_size),
        "sizing an LU factorisation");
  Vector work = Vector::uninitialised(matrix.device(), work_size);
  check(vendor().zgetrf(handle, order, order, values, order, reinterpret_cast<cuDoubleComplex*>(work.data()),
                        pivots.data(), pivots.data() + order),
        "in an LU factorisation");
  return pivots.read(order) == 0;
}

void solve_lu(const Vector& factors, int order, const Buffer<int>& pivots, Vector& x, bool transposed) {
  CudaBackend& backend = activate(factors.device());
  check(vendor().zgetrs(backend.cusolver(), transposed ? CUBLAS_OP_N : CUBLAS_OP_T, order, x.size() / order,
                        reinterpret_cast<const cuDoubleComplex*>(factors.data()), order, pivots.data(),
                        reinterpret_cast<cuDoubleComplex*>(x.data()), order,
                        static_cast<int*>(backend.result_slot())),
        "in a triangular solve");
}

}  // namespace oth::cuda
