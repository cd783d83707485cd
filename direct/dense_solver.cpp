#include "direct/dense_solver.hpp"

#include <algorithm>
#include <utility>

#include "blas/lapack.hpp"
#include "blas/launch.hpp"
#include "blas/openblas_threads.hpp"
#include "blas/zgemm.hpp"
#include "direct/dense_kernels.hpp"

namespace oth {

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
