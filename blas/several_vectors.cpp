#include "blas/several_vectors.hpp"

#include <algorithm>

#include "blas/launch.hpp"
#include "blas/several_vectors_kernels.hpp"

// The places that a last group leaves over repeat a vector, which is then read from the cache.

namespace oth {

std::vector<Complex> dot_products(std::span<const Vector* const> x, const Vector& y, bool conjugate) {
  std::vector<Complex> products;
  while (products.size() < x.size()) {
    kernels::DotProducts kernel{.y = y.data(), .imaginary_sign = conjugate ? -1.0 : 1.0};
    for (std::size_t n = 0; n < kernel.x.size(); ++n) {
      const Vector& next = *x[std::min(products.size() + n, x.size() - 1)];
      require_alike(next, y);
      kernel.x[n] = next.data();
    }
    const auto sums = reduce_to_host<kernels::DotProducts::Sums>(y.device(), y.size(), kernel);
    products.insert(products.end(), sums.begin(), sums.end());
  }
  products.resize(x.size());
  return products;
}

void combine(std::span<const Complex> weights, std::span<const Vector* const> x, Vector& y) {
  if (x.empty()) y.zero();
  for (std::size_t next = 0; next < x.size();) {
    kernels::Combine kernel{.y = y.data()};
    std::size_t place = 0;
    if (next > 0) {
      kernel.x[place] = y.data();
      kernel.weights[place++] = 1;
    }
    for (; place < kernel.x.size(); ++place, ++next) {
      const Vector& term = *x[std::min(next, x.size() - 1)];
      require_alike(term, y);
      kernel.x[place] = term.data();
      kernel.weights[place] = next < x.size() ? weights[next] : 0;
    }
    for_each(y.device(), y.size(), kernel);
  }
}

}  // namespace oth
