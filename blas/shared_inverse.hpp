#pragma once

#include "blas/dense.hpp"
#include "blas/exchange.hpp"

namespace oth {

/// The inverse of a dense square matrix whose rows are shared out evenly among a device's ranks. Triangular
/// factors would have the ranks wait for one another in every solve; this takes one product and one exchange.
class SharedInverse {
 public:
  /// Collective. Takes over this rank's rows, which are row-major. Throws SingularMatrix on every rank.
  SharedInverse(Vector rows, int order);
  /// Collective. Every rank gives the whole right-hand side, and gets the whole solution.
  void solve(Vector& x) const;

 private:
  struct Panel;
  Panel pivot_on(const IndexRange& rows, const std::vector<int>& used_columns) const;
  void eliminate(const IndexRange& rows, const Panel& panel);

  Device device_;
  int order_;
  Shares shares_;
  IndexRange own_;
  Vector rows_;
  /// Row i gives unknown `pivots_[i]`, and takes entry i of the right-hand side in that column.
  Buffer<int> pivots_;
  mutable Vector permuted_;
  mutable Vector product_;
};

}  // namespace oth
