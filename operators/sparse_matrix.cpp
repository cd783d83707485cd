#include "operators/sparse_matrix.hpp"

#include <algorithm>
#include <utility>

#include "blas/launch.hpp"

namespace oth {

SparseMatrix::SparseMatrix(const Device& device, std::vector<Entry> entries) {
  if (entries.empty()) return;
  const auto in_order = [](const Entry& a, const Entry& b) {
    return std::pair(a.row, a.column) < std::pair(b.row, b.column);
  };
  if (!std::is_sorted(entries.begin(), entries.end(), in_order))
    std::sort(entries.begin(), entries.end(), in_order);
  std::vector<kernels::SparseRow> rows;
  std::vector<kernels::SparseValue> values;
  values.reserve(entries.size());
  for (const Entry& entry : entries) {
    if (rows.empty() || rows.back().row != entry.row) rows.push_back({entry.row, std::ssize(values)});
    values.push_back({entry.value, entry.column});
  }
  rows.push_back({0, std::ssize(values)});
  rows_ = {device, rows};
  values_ = {device, values};
}

void SparseMatrix::add_product(Complex factor, const Complex* in, Complex* out,
                               kernels::EdgeMask columns) const {
  if (rows_.empty()) return;
  const Index count = rows_.size() - 1;
  for_each(rows_.device(), Columns{count, values_.size() / count},
           kernels::AddSparseProduct{rows_.data(), values_.data(), columns, factor, in, out});
}

}  // namespace oth
