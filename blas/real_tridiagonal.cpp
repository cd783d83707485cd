#include "blas/real_tridiagonal.hpp"

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include <utility>

#include "blas/errors.hpp"
#include "blas/openblas_threads.hpp"

namespace oth {

RealEigenPairs real_tridiagonal_pairs(std::vector<double> diagonal, std::vector<double> beside) {
  const int order = static_cast<int>(diagonal.size());
  if (order == 0) return {};
  const OpenBlasThreads single(1);
  std::vector<double> vectors(diagonal.size() * diagonal.size());
  if (LAPACKE_dstevd(LAPACK_ROW_MAJOR, 'V', order, diagonal.data(), beside.data(), vectors.data(), order) !=
      0)
    throw SingularMatrix("LAPACK could not find the eigenvalues of a tridiagonal matrix");
  return {std::move(diagonal), std::move(vectors)};
}

}  // namespace oth
