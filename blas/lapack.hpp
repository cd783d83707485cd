#pragma once

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include <complex>
#include <string>

#include "blas/complex.hpp"
#include "blas/errors.hpp"

// LAPACK is column-major, so it sees the transpose of each of our matrices.

namespace oth {

inline std::complex<double>* lapack(Complex* values) {
  return reinterpret_cast<std::complex<double>*>(values);
}

inline void require_success(int info, const char* task) {
  if (info != 0) throw SingularMatrix(std::string("LAPACK could not ") + task);
}

inline void factor_on_host(Complex* matrix, int order, int* pivots) {
  require_success(LAPACKE_zgetrf(LAPACK_COL_MAJOR, order, order, lapack(matrix), order, pivots),
                  "factor a matrix");
}

}  // namespace oth
