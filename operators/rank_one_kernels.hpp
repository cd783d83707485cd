#pragma once

#include "blas/buffer.hpp"

namespace oth::kernels {

struct WeightedEdge {
  /// `right` includes the matrix's strength.
  Complex left, right;
  Index position;
  int matrix;
};

struct MeasureRankOne {
  static constexpr const char* name = "MeasureRankOne";
  static constexpr int bytes = sizeof(WeightedEdge);
  const WeightedEdge* edges;
  /// By matrix, and one more.
  const int* starts;
  const Complex* in;
  Complex* values;

  OTH_HD void operator()(Index matrix) const {
    Complex sum;
    for (int e = starts[matrix]; e < starts[matrix + 1]; ++e)
      sum = multiply_add(edges[e].right, in[edges[e].position], sum);
    values[matrix] = sum;
  }
};

struct SpreadRankOne {
  static constexpr const char* name = "SpreadRankOne";
  static constexpr int bytes = sizeof(WeightedEdge) + 2 * sizeof(Complex);
  const WeightedEdge* edges;
  Complex factor;
  const Complex* values;
  Complex* out;

  OTH_HD void operator()(Index e) const {
    out[edges[e].position] += factor * edges[e].left * values[edges[e].matrix];
  }
};

}  // namespace oth::kernels
