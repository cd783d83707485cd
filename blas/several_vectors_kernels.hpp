#pragma once

#include "blas/level1_kernels.hpp"

namespace oth::kernels {

/// More sums than this would not fit in a GPU thread's registers.
inline constexpr int vectors_at_once = 6;

struct DotProducts {
  static constexpr const char* name = "DotProducts";
  static constexpr int bytes = (vectors_at_once + 1) * element;
  using Sums = std::array<Complex, vectors_at_once>;
  std::array<const Complex*, vectors_at_once> x;
  const Complex* y;
  /// -1 to conjugate x, else 1.
  double imaginary_sign;
  OTH_HD Sums operator()(Index i) const {
    Sums terms;
    for (int n = 0; n < vectors_at_once; ++n)
      terms[n] = Complex{x[n][i].re, imaginary_sign * x[n][i].im} * y[i];
    return terms;
  }
};

/// One of the x may be y.
struct Combine {
  static constexpr const char* name = "Combine";
  static constexpr int bytes = (vectors_at_once + 1) * element;
  std::array<const Complex*, vectors_at_once> x;
  std::array<Complex, vectors_at_once> weights;
  Complex* y;
  OTH_HD void operator()(Index i) const {
    Complex sum;
    for (int n = 0; n < vectors_at_once; ++n) sum = multiply_add(weights[n], x[n][i], sum);
    y[i] = sum;
  }
};

}  // namespace oth::kernels
