#pragma once

#include "blas/complex.hpp"

namespace oth::kernels {

/// Moves some columns of a row-major matrix into a narrow one, and leaves zeros behind.
struct TakeColumns {
  static constexpr const char* name = "TakeColumns";
  static constexpr int bytes = 3 * sizeof(Complex);
  const int* columns;
  Index count, row_length;
  Complex* matrix;
  Complex* taken;

  OTH_HD void operator()(Index i) const {
    Complex& entry = matrix[i / count * row_length + columns[i % count]];
    taken[i] = entry;
    entry = {};
  }
};

struct Permute {
  static constexpr const char* name = "Permute";
  static constexpr int bytes = 2 * sizeof(Complex) + sizeof(int);
  const int* places;
  const Complex* in;
  Complex* out;
  OTH_HD void operator()(Index i) const { out[places[i]] = in[i]; }
};

}  // namespace oth::kernels
