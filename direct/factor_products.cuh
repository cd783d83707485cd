#pragma once

#include <bit>

#include "blas/cuda/launch.cuh"
#include "direct/front_kernels.hpp"

namespace oth::cuda {

/// A block of threads finds `outputs` entries of a product, each as the sum of its `members` threads.
struct ProductTeams {
  int outputs;
  int members;
  int blocks_per_front;
};

inline constexpr int most_product_threads = 512;
/// The loads that a thread has in flight.
inline constexpr int product_loads = 8;
/// Going backward, this many lanes run along a row, and the other rows of the warp share their values.
inline constexpr int row_lanes = 8;

template <bool backward, int count, class Stored>
__global__ void __launch_bounds__(most_product_threads, 2)
    multiply_by_factors(const Front* fronts, const Stored* factors, FrontVectors vectors,
                        ProductTeams teams) {
  extern __shared__ __align__(16) char shared[];
  wait_for_previous_kernel();
  const Front front = fronts[blockIdx.x / teams.blocks_per_front];
  const int first_output = blockIdx.x % teams.blocks_per_front * teams.outputs;
  const int outputs = backward ? front.pivots : front.order();
  if (first_output >= outputs) return;

  constexpr int lanes = backward ? row_lanes : 1;
  const int slot = threadIdx.x / lanes % teams.outputs;
  const int group = threadIdx.x / lanes / teams.outputs;
  const int lane = threadIdx.x % lanes;
  const int output = first_output + slot;
  const int terms = output >= outputs ? 0
                    : backward        ? front.order() - output
                                      : min(front.pivots, front.order() - output);
  const Stored* const entries = factors + front.factor + (backward ? front.row_start(output) : output);
  const Complex* const in =
      backward ? vectors.values + front.first_value : vectors.pivots + front.first_pivot;
  const Index in_stride = backward ? vectors.value_stride : vectors.pivot_stride;
  Complex sums[count];
#pragma unroll 1
  for (int first = group * lanes * product_loads + lane; first < terms;
       first += teams.members * product_loads) {
    Stored loaded[product_loads];
#pragma unroll
    for (int i = 0; i < product_loads; ++i) {
      const int term = min(first + i * lanes, terms - 1);
      loaded[i] = entries[backward ? term : front.row_start(term)];
    }
#pragma unroll
    for (int i = 0; i < product_loads; ++i) {
      const int term = first + i * lanes;
      const Complex entry = term < terms ? Complex(loaded[i]) : Complex{};
#pragma unroll
      for (int n = 0; n < count; ++n)
        sums[n] = multiply_add(entry, in[n * in_stride + min(term, terms - 1)], sums[n]);
    }
  }

  const int groups = teams.members / lanes;
  auto* const partial = reinterpret_cast<Complex*>(shared);
#pragma unroll
  for (int n = 0; n < count; ++n) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      sums[n] += {__shfl_down_sync(~0U, sums[n].re, distance), __shfl_down_sync(~0U, sums[n].im, distance)};
    }
    if (lane == 0 && group > 0) partial[(group * count + n) * teams.outputs + slot] = sums[n];
  }
  if (groups > 1) __syncthreads();
  if (lane > 0 || group > 0 || output >= outputs) return;
#pragma unroll
  for (int n = 0; n < count; ++n) {
    for (int other = 1; other < groups; ++other)
      sums[n] += partial[(other * count + n) * teams.outputs + slot];
    Complex& out = backward ? vectors.pivots[n * vectors.pivot_stride + front.first_pivot + output]
                            : vectors.values[n * vectors.value_stride + front.first_value + output];
    out = !backward && output < front.rim ? out + sums[n] : sums[n];
  }
}

/// Long sums are shared out until each thread makes a few rounds of loads.
inline ProductTeams product_teams(bool backward, const FrontBatch& batch) {
  constexpr int terms_per_thread = 4 * product_loads;
  const int order = batch.most_pivots + batch.most_rim;
  const int wanted =
      std::bit_ceil<unsigned>(divide_up(backward ? order : batch.most_pivots, terms_per_thread));
  const int members = backward ? std::clamp(wanted, row_lanes, 64) : std::min(wanted, 32);
  const int outputs = backward ? 8 : members == 1 ? 64 : std::min(32, most_product_threads / members);
  return {outputs, members, divide_up(backward ? batch.most_pivots : order, outputs)};
}

template <bool backward, class Stored>
void apply_factors(const Device& device, const FrontBatch& batch, const Stored* factors,
                   const FrontVectors& vectors) {
  static constexpr std::array<void (*)(const Front*, const Stored*, FrontVectors, ProductTeams),
                              FrontVectors::most>
      by_count{multiply_by_factors<backward, 1, Stored>, multiply_by_factors<backward, 2, Stored>,
               multiply_by_factors<backward, 3, Stored>, multiply_by_factors<backward, 4, Stored>};
  const ProductTeams teams = product_teams(backward, batch);
  const int threads = teams.outputs * teams.members;
  const std::size_t shared_bytes = threads / (backward ? row_lanes : 1) * vectors.count * sizeof(Complex);
  launch(activate(device), "applying factors", by_count.at(vectors.count - 1),
         {dim3(batch.count * teams.blocks_per_front), dim3(threads), shared_bytes}, batch.fronts, factors,
         vectors, teams);
}

}  // namespace oth::cuda
