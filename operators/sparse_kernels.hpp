#pragma once

#include <cstdint>

#include "blas/buffer.hpp"

namespace oth::kernels {

/// Picks the edges whose flags have any of some bits, or without flags all of them.
struct EdgeMask {
  const std::uint8_t* flags = nullptr;
  std::uint8_t any = 0;

  OTH_HD bool includes(Index i) const { return flags == nullptr || (flags[i] & any) != 0; }
};

struct SparseValue {
  Complex value;
  Index column;
};

struct SparseRow {
  Index row;
  /// Of its values. They end where those of the next row start.
  Index start;
};

struct AddSparseProduct {
  static constexpr const char* name = "AddSparseProduct";
  static constexpr int bytes = sizeof(SparseValue) + sizeof(Complex);
  const SparseRow* rows;
  const SparseValue* values;
  EdgeMask columns;
  Complex factor;
  const Complex* in;
  Complex* out;

  OTH_HD void operator()(Index i) const {
    Complex sum;
    for (Index n = rows[i].start; n < rows[i + 1].start; ++n) {
      if (columns.includes(values[n].column)) sum = multiply_add(values[n].value, in[values[n].column], sum);
    }
    out[rows[i].row] += factor * sum;
  }
};

}  // namespace oth::kernels
