#pragma once

#include <vector>

#include "blas/buffer.hpp"

namespace oth {

/// A small row-major matrix on the host.
struct HostMatrix {
  int rows = 0;
  int columns = 0;
  std::vector<Complex> values;

  HostMatrix() = default;
  HostMatrix(int row_count, int column_count)
      : rows(row_count), columns(column_count), values(static_cast<std::size_t>(rows) * columns) {}

  Complex& operator()(int row, int column) {
    return values[static_cast<std::size_t>(row) * columns + column];
  }
  Complex operator()(int row, int column) const {
    return values[static_cast<std::size_t>(row) * columns + column];
  }
};

HostMatrix transpose(const HostMatrix& matrix);
/// By LU with partial pivoting. Throws SingularMatrix.
HostMatrix inverse(HostMatrix matrix);

/// The solution X of A X = B. Throws SingularMatrix.
HostMatrix solve(HostMatrix a, HostMatrix b);
/// For each row of a wide matrix, the column that elimination takes its largest entry from. Throws
/// SingularMatrix.
std::vector<int> pivot_columns(HostMatrix matrix);

/// The eigenvalues of a general matrix, with the right eigenvectors as the rows of `vectors`.
struct EigenPairs {
  std::vector<Complex> values;
  HostMatrix vectors;
};
EigenPairs eigen_pairs(const HostMatrix& matrix);

/// A square matrix as left diag(values) right, both unitary.
struct SingularValues {
  HostMatrix left;
  std::vector<double> values;
  HostMatrix right;
};
SingularValues singular_values(HostMatrix matrix);

}  // namespace oth
