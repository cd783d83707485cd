#pragma once

#include "direct/fronts.hpp"

namespace oth::kernels {

/// Makes the panel [A I] of a square matrix.
struct FillPanel {
  static constexpr const char* name = "FillPanel";
  static constexpr int bytes = 2 * sizeof(Complex);
  int order;
  const Complex* matrix;
  Complex* panel;

  OTH_HD void operator()(Index i) const {
    const Index row = i / (2 * order);
    const Index column = i % (2 * order);
    panel[i] = column < order ? matrix[row * order + column] : Complex(column == order + row ? 1 : 0);
  }
};

}  // namespace oth::kernels
