#include "blas/zgemm.hpp"

#define EIGEN_USE_BLAS
#include <Eigen/Core>
#include <algorithm>

#include "blas/batch.hpp"
#include "blas/openblas_threads.hpp"

namespace oth {
namespace {

using Dense = Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
auto map(const Matrices<T>& matrices, Index batch, Index rows, Index columns) {
  using Mapped = std::conditional_t<std::is_const_v<T>, const Dense, Dense>;
  using Scalar = std::conditional_t<std::is_const_v<T>, const std::complex<double>, std::complex<double>>;
  return Eigen::Map<Mapped, 0, Eigen::OuterStride<>>(
      reinterpret_cast<Scalar*>(matrices.data + batch * matrices.batch_stride), rows, columns,
      Eigen::OuterStride<>(matrices.row_stride));
}

void host_zgemm(const MatrixProduct& p) {
  // Fixed pieces of the longer side keep the result independent of the thread count.
  constexpr Index piece = 256;
  const bool by_rows = p.rows >= p.columns;
  const Index side = by_rows ? p.rows : p.columns;
  const Index pieces = (side + piece - 1) / piece;
  const OpenBlasThreads single(1);
#pragma omp parallel for schedule(dynamic) if (p.flops() > 1e6 && p.batches * pieces > 1)
  for (Index task = 0; task < p.batches * pieces; ++task) {
    const Index batch = task / pieces;
    const Index first = side * (task % pieces) / pieces;
    const Index count = side * (task % pieces + 1) / pieces - first;
    const Index row = by_rows ? first : 0;
    const Index column = by_rows ? 0 : first;
    const Index rows = by_rows ? count : p.rows;
    const Index columns = by_rows ? p.columns : count;
    map(p.c, batch, p.rows, p.columns).block(row, column, rows, columns).noalias() =
        map(p.a, batch, p.rows, p.depth).middleRows(row, rows) *
        map(p.b, batch, p.depth, p.columns).middleCols(column, columns);
  }
}

}  // namespace

void host::multiply_tile(const Downdate& tile, Complex* out) {
  map<Complex>({out, tile.columns}, 0, tile.rows, tile.columns).noalias() =
      map<const Complex>({tile.left, tile.stride}, 0, tile.depth, tile.rows).transpose() *
      map<const Complex>({tile.right, tile.stride}, 0, tile.depth, tile.columns);
}

void zgemm(const Device& device, const MatrixProduct& product, [[maybe_unused]] GemmEngine engine) {
  if (product.rows == 0 || product.columns == 0 || product.batches == 0) return;
  device.run("Zgemm", 0, product.flops(), [&] {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) return cuda::zgemm(device, product, engine);
    }
    host_zgemm(product);
  });
}

}  // namespace oth
