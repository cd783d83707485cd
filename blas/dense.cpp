#include "blas/dense.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "blas/device.hpp"
#include "blas/lapack.hpp"
#include "blas/openblas_threads.hpp"

namespace oth {

HostMatrix transpose(const HostMatrix& matrix) {
  HostMatrix result(matrix.columns, matrix.rows);
  for (int i = 0; i < matrix.rows; ++i) {
    for (int j = 0; j < matrix.columns; ++j) result(j, i) = matrix(i, j);
  }
  return result;
}

HostMatrix inverse(HostMatrix matrix) {
  const int n = matrix.rows;
  if (n == 0) return matrix;
  // Below this order, waking OpenBLAS's pool beside OpenMP's can cost more than the work.
  constexpr int smallest_shared = 1000;
  const OpenBlasThreads threads(n < smallest_shared ? 1 : cpu_threads());
  std::vector<int> pivots(n);
  factor_on_host(matrix.values.data(), n, pivots.data());
  require_success(LAPACKE_zgetri(LAPACK_COL_MAJOR, n, lapack(matrix.values.data()), n, pivots.data()),
                  "invert a matrix");
  return matrix;
}

HostMatrix solve(HostMatrix a, HostMatrix b) {
  const OpenBlasThreads single(1);
  std::vector<int> pivots(a.rows);
  require_success(LAPACKE_zgesv_work(LAPACK_ROW_MAJOR, a.rows, b.columns, lapack(a.values.data()), a.rows,
                                     pivots.data(), lapack(b.values.data()), b.columns),
                  "solve a system");
  return b;
}

std::vector<int> pivot_columns(HostMatrix matrix) {
  const OpenBlasThreads single(1);
  std::vector<int> swaps(matrix.rows);
  require_success(LAPACKE_zgetrf(LAPACK_COL_MAJOR, matrix.columns, matrix.rows, lapack(matrix.values.data()),
                                 matrix.columns, swaps.data()),
                  "factor a matrix");
  std::vector<int> columns(matrix.columns);
  std::iota(columns.begin(), columns.end(), 0);
  for (int row = 0; row < matrix.rows; ++row) std::swap(columns[row], columns[swaps[row] - 1]);
  columns.resize(matrix.rows);
  return columns;
}

EigenPairs eigen_pairs(const HostMatrix& matrix) {
  const int n = matrix.rows;
  HostMatrix columns = transpose(matrix);
  EigenPairs pairs{std::vector<Complex>(n), HostMatrix(n, n)};
  require_success(
      LAPACKE_zgeev(LAPACK_COL_MAJOR, 'N', 'V', n, lapack(columns.values.data()), n,
                    lapack(pairs.values.data()), nullptr, 1, lapack(pairs.vectors.values.data()), n),
      "find eigenvectors");
  return pairs;
}

SingularValues singular_values(HostMatrix matrix) {
  const int n = matrix.rows;
  const auto finite = [](Complex value) { return std::isfinite(value.re) && std::isfinite(value.im); };
  if (!std::ranges::all_of(matrix.values, finite))
    throw SingularMatrix("a matrix holds a number that is not finite");
  SingularValues svd{HostMatrix(n, n), std::vector<double>(n), HostMatrix(n, n)};
  const std::size_t size = matrix.values.size();
  // The Zgemv of OpenBLAS 0.3.21 reads one step past a strided vector, so each array gets a spare column.
  const std::size_t spare = n + 1;
  for (HostMatrix* each : {&matrix, &svd.left, &svd.right}) each->values.resize(size + spare);
  std::vector<double> real_work(5 * size + 5 * spare);
  std::vector<int> integer_work(8 * spare);
  const auto decompose = [&](Complex* work, int length) {
    require_success(
        LAPACKE_zgesdd_work(LAPACK_COL_MAJOR, 'A', n, n, lapack(matrix.values.data()), n, svd.values.data(),
                            lapack(svd.right.values.data()), n, lapack(svd.left.values.data()), n,
                            lapack(work), length, real_work.data(), integer_work.data()),
        "find singular values");
  };
  Complex best_length;
  decompose(&best_length, -1);
  const int length = static_cast<int>(best_length.re);
  decompose(std::vector<Complex>(length + spare).data(), length);
  for (HostMatrix* each : {&svd.left, &svd.right}) each->values.resize(size);
  return svd;
}

}  // namespace oth
