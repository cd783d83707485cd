#include "blas/dense.hpp"

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "blas/dense_kernels.hpp"
#include "blas/errors.hpp"
#include "blas/launch.hpp"
#include "blas/openblas_threads.hpp"
#include "blas/zgemm.hpp"

// LAPACK is column-major, so it sees the transpose of each of our matrices.

namespace oth {
namespace {

std::complex<double>* lapack(Complex* values) { return reinterpret_cast<std::complex<double>*>(values); }

void require_success(int info, const char* task) {
  if (info != 0) throw SingularMatrix(std::string("LAPACK could not ") + task);
}

void factor_on_host(Complex* matrix, int order, int* pivots) {
  require_success(LAPACKE_zgetrf(LAPACK_COL_MAJOR, order, order, lapack(matrix), order, pivots),
                  "factor a matrix");
}

}  // namespace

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

DenseSolver::DenseSolver(Vector matrix, int order, Symmetry symmetry)
    : order_(order), factors_(std::move(matrix)) {
  if (is_front(order, symmetry)) {
    factor_as_front();
    return;
  }
  const Device& device = factors_.device();
  if (device.is_gpu() && order <= largest_host_inverse) {
    HostMatrix host(order, order);
    factors_.download(host.values);
    const OpenBlasThreads single(1);
    factors_.upload(transpose(inverse(std::move(host))).values);
    return;
  }
  pivots_ = Buffer<int>(device, order + 1);
  device.run("Zgetrf", 0, 8.0 / 3 * order * order * order, [&] {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) {
        if (!cuda::factor_lu(factors_, order, pivots_))
          throw SingularMatrix("cuSOLVER could not factor a matrix");
        return;
      }
    }
    const OpenBlasThreads threads(order > largest_host_inverse ? cpu_threads() : 1);
    factor_on_host(factors_.data(), order, pivots_.data());
  });
}

void DenseSolver::factor_as_front() {
  const Device device = factors_.device();
  const Front front{.pivots = order_};
  front_ = {device, std::span(&front, 1)};
  batch_.fronts = front_.data();
  batch_.include(front);
  Vector panel = Vector::uninitialised(device, front.panel_size());
  for_each(device, panel.size(), kernels::FillPanel{order_, factors_.data(), panel.data()});
  factors_ = {};
  triangularise(device, batch_, panel.data());
  front_factors_ = FrontFactors(device, front.factor_size(), Precision::full);
  front_factors_.store(batch_, panel.data());
}

void DenseSolver::solve(Vector& x, bool transposed) const {
  const Device& device = x.device();
  const int count = static_cast<int>(x.size() / order_);
  if (pivots_.empty() && product_.size() != x.size()) product_ = Vector::uninitialised(device, x.size());
  if (!front_.empty()) {
    for (int done = 0; done < count; done += FrontVectors::most) {
      const FrontVectors vectors{std::min(FrontVectors::most, count - done), x.data() + Index{done} * order_,
                                 order_, product_.data(), order_};
      front_factors_.forward(batch_, vectors);
      front_factors_.backward(batch_, vectors);
    }
  } else if (pivots_.empty()) {
    const Matrices<const Complex> inverse{factors_.data(), order_};
    zgemm(device,
          transposed
              ? MatrixProduct{order_,
                              1,
                              order_,
                              inverse,
                              {x.data(), 1, order_},
                              {product_.data(), 1, order_},
                              count}
              : MatrixProduct{count, order_, order_, {x.data(), order_}, inverse, {product_.data(), order_}});
    std::swap(x, product_);
  } else {
    device.run("Zgetrs", static_cast<double>(factors_.size()) * sizeof(Complex), 0, [&] {
      if constexpr (built_with_cuda) {
        if (device.is_gpu()) return cuda::solve_lu(factors_, order_, pivots_, x, transposed);
      }
      const OpenBlasThreads single(1);
      LAPACKE_zgetrs_work(LAPACK_COL_MAJOR, transposed ? 'N' : 'T', order_, count,
                          reinterpret_cast<const std::complex<double>*>(factors_.data()), order_,
                          pivots_.data(), lapack(x.data()), order_);
    });
  }
}

}  // namespace oth
