#pragma once

#include <vector>

namespace oth {

struct RealEigenPairs {
  std::vector<double> values;
  /// Of unit length. Entry i of vector m is at i * order + m.
  std::vector<double> vectors;
};

/// Of a real symmetric tridiagonal matrix, whose `beside` is one shorter than its `diagonal`.
/// Throws SingularMatrix if LAPACK fails.
RealEigenPairs real_tridiagonal_pairs(std::vector<double> diagonal, std::vector<double> beside);

}  // namespace oth
