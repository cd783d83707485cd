#pragma once

#include "blas/host_launch.hpp"
#include "direct/fronts.hpp"

// The products of factors with vectors on the CPU. They take a row as an array of real numbers, which
// vectorises without shuffles.

namespace oth::host {

/// The outputs of one task.
inline constexpr int forward_columns = 512;
inline constexpr int backward_rows = 32;

template <class Stored>
OTH_VECTORISED void forward_piece(const Front& front, const Stored* factor, const FrontVectors& vectors,
                                  int first) {
  const int columns = std::min(forward_columns, front.order() - first);
  if (columns <= 0) return;
  // The sums of the rows times the real parts of the pivots, and times the imaginary parts.
  double sums[FrontVectors::most][2][2 * forward_columns];
  for (int n = 0; n < vectors.count; ++n) {
    for (double* sum : sums[n]) std::fill_n(sum, 2 * columns, 0.0);
  }
  for (int row = 0; row < std::min(front.pivots, front.order() - first); ++row) {
    const auto* const parts = &factor[front.row_start(row) + first].re;
    const int length = 2 * std::min(columns, front.order() - row - first);
    for (int n = 0; n < vectors.count; ++n) {
      const Complex pivot = vectors.pivots[n * vectors.pivot_stride + front.first_pivot + row];
      for (int i = 0; i < length; ++i) {
        sums[n][0][i] += pivot.re * parts[i];
        sums[n][1][i] += pivot.im * parts[i];
      }
    }
  }
  for (int n = 0; n < vectors.count; ++n) {
    const auto& [by_real, by_imaginary] = sums[n];
    Complex* const values = vectors.values + n * vectors.value_stride + front.first_value + first;
    for (int c = 0; c < columns; ++c) {
      const Complex sum{by_real[2 * c] - by_imaginary[2 * c + 1], by_real[2 * c + 1] + by_imaginary[2 * c]};
      values[c] = first + c < front.rim ? values[c] + sum : sum;
    }
  }
}

template <class Stored>
OTH_VECTORISED void backward_piece(const Front& front, const Stored* factor, const FrontVectors& vectors,
                                   int first) {
  constexpr int lanes = 16;
  for (int row = first; row < std::min(front.pivots, first + backward_rows); ++row) {
    const Stored* const entries = factor + front.row_start(row);
    const int length = front.order() - row;
    const int vectorised = length - length % (lanes / 2);
    for (int n = 0; n < vectors.count; ++n) {
      const Complex* const values = vectors.values + n * vectors.value_stride + front.first_value;
      double straight[lanes] = {};
      double crossed[lanes] = {};
      for (int c = 0; c < vectorised; c += lanes / 2) {
        const auto* const parts = &entries[c].re;
        const double* const value_parts = &values[c].re;
        for (int i = 0; i < lanes; ++i) {
          straight[i] += parts[i] * value_parts[i];
          crossed[i] += parts[i] * value_parts[i ^ 1];
        }
      }
      Complex sum;
      for (int i = 0; i < lanes; i += 2) sum += {straight[i] - straight[i + 1], crossed[i] + crossed[i + 1]};
      for (int c = vectorised; c < length; ++c) sum = multiply_add(Complex(entries[c]), values[c], sum);
      vectors.pivots[n * vectors.pivot_stride + front.first_pivot + row] = sum;
    }
  }
}

template <bool backward, class Stored>
void apply_factors(const FrontBatch& batch, const Stored* factors, const FrontVectors& vectors) {
  constexpr int piece = backward ? backward_rows : forward_columns;
  const int pieces = (batch.most_pivots + (backward ? 0 : batch.most_rim) + piece - 1) / piece;
  const Index tasks = Index{batch.count} * pieces;
  const Index share = std::max<Index>(tasks / 256, 1);
#pragma omp parallel for schedule(dynamic, share) if (batch.entries * sizeof(Stored) > threaded_bytes)
  for (Index task = 0; task < tasks; ++task) {
    const Front& front = batch.fronts[task / pieces];
    const int first = static_cast<int>(task % pieces) * piece;
    if constexpr (backward) {
      backward_piece(front, factors + front.factor, vectors, first);
    } else {
      forward_piece(front, factors + front.factor, vectors, first);
    }
  }
}

}  // namespace oth::host
