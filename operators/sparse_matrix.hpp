#pragma once

#include <vector>

#include "operators/sparse_kernels.hpp"

namespace oth {

/// A matrix on a device, of which only the rows that have entries are stored.
class SparseMatrix {
 public:
  struct Entry {
    Index row, column;
    Complex value;
  };

  /// Entries in one place add up.
  SparseMatrix(const Device& device, std::vector<Entry> entries);

  /// out += factor (this) in, over the columns that the mask picks.
  void add_product(Complex factor, const Complex* in, Complex* out, kernels::EdgeMask columns = {}) const;

 private:
  /// With one more, which ends the last.
  Buffer<kernels::SparseRow> rows_;
  Buffer<kernels::SparseValue> values_;
};

}  // namespace oth
