#pragma once

#include <bit>

#include "blas/cuda/launch.cuh"
#include "blas/cuda/tensor_tile.cuh"
#include "direct/front_kernels.hpp"

// A tensor core's tile is the real and the imaginary parts of 8 x 4 entries of a factor, times both parts of
// four vectors. So a lane loads one number of the vectors for several entries, however many vectors there
// are.

namespace oth::cuda {

/// A team of warps finds `tiles` times 8 entries of a product, and each lane loads `steps` terms of them at
/// once. Going forward the entries lie side by side in memory. Going backward each has its own row, and few
/// are best.
template <bool backward, class Stored>
struct ProductStrip {
  static constexpr int tiles = (backward ? 16 : 32) / sizeof(Stored);
  static constexpr int steps = tiles == 1 ? 4 : 2;
  static constexpr int outputs = 8 * tiles;
  static constexpr int terms = 4 * steps;
  static constexpr int terms_per_warp = backward ? 128 : 256;
};

struct ProductTeams {
  /// The warps that share out the terms.
  int members;
  int per_front;
  int count;
};

inline constexpr int most_product_warps = 16;

template <bool backward, class Stored>
__global__ void __launch_bounds__(most_product_warps* warp_size)
    multiply_by_factors(const Front* fronts, const Stored* factors, FrontVectors vectors,
                        ProductTeams teams) {
  static_assert(FrontVectors::most == 4);
  using Strip = ProductStrip<backward, Stored>;
  extern __shared__ __align__(16) char shared[];
  wait_for_previous_kernel();
  const int team = blockIdx.x * blockDim.z + threadIdx.z;
  if (team >= teams.count) return;
  const Front front = fronts[team / teams.per_front];
  const int first_output = team % teams.per_front * Strip::outputs;
  const int outputs = backward ? front.pivots : front.order();
  if (first_output >= outputs) return;
  const int terms = backward ? front.order() - first_output : min(front.pivots, front.order() - first_output);

  const int member = threadIdx.y;
  const int group = threadIdx.x / 4;
  const int place = threadIdx.x % 4;
  const auto pivots_of = [&](int n) { return vectors.pivots + n * vectors.pivot_stride + front.first_pivot; };
  const auto values_of = [&](int n) { return vectors.values + n * vectors.value_stride + front.first_value; };
  const double* const in = &(backward ? values_of(group / 2) : pivots_of(group / 2))->re + group % 2;
  Complex* const out = backward ? pivots_of(place) : values_of(place);
  const auto output_of = [&](int tile) { return first_output + 8 * tile + group; };
  const bool writes = member == 0 && place < vectors.count;

  double sums[Strip::tiles][4];
#pragma unroll
  for (int tile = 0; tile < Strip::tiles; ++tile) {
    const Complex start =
        !backward && writes && output_of(tile) < front.rim ? out[output_of(tile)] : Complex{};
    sums[tile][0] = start.re;
    sums[tile][1] = start.im;
    sums[tile][2] = sums[tile][3] = 0;
  }
  const Stored* const entries = factors + front.factor;
#pragma unroll 1
  for (int first = member * Strip::terms; first < terms; first += teams.members * Strip::terms) {
    Stored loaded[Strip::steps][Strip::tiles];
    double parts[Strip::steps];
#pragma unroll
    for (int step = 0; step < Strip::steps; ++step) {
      const int term = first + 4 * step + place;
      parts[step] = term < terms && group / 2 < vectors.count ? in[2 * term] : 0;
#pragma unroll
      for (int tile = 0; tile < Strip::tiles; ++tile) {
        const int row = backward ? output_of(tile) : term;
        const int column = backward ? term : output_of(tile);
        const Stored* const entry = entries + front.row_start(row) + column;
        loaded[step][tile] = row < front.pivots && row + column < front.order() ? *entry : Stored{};
      }
    }
#pragma unroll
    for (int step = 0; step < Strip::steps; ++step) {
#pragma unroll
      for (int tile = 0; tile < Strip::tiles; ++tile)
        multiply_tile(sums[tile], {loaded[step][tile].re, loaded[step][tile].im}, parts[step]);
    }
  }

  // A team of several warps has a block to itself.
  const auto share_of = [&](int warp, int tile) -> Complex& {
    return reinterpret_cast<Complex*>(shared)[((warp - 1) * Strip::tiles + tile) * warp_size + threadIdx.x];
  };
  const auto own_share = [&](int tile) {
    return Complex{sums[tile][0] - sums[tile][3], sums[tile][1] + sums[tile][2]};
  };
#pragma unroll
  for (int tile = 0; tile < Strip::tiles && member > 0; ++tile) share_of(member, tile) = own_share(tile);
  if (teams.members > 1) __syncthreads();
  if (!writes) return;
#pragma unroll
  for (int tile = 0; tile < Strip::tiles; ++tile) {
    Complex total = own_share(tile);
    for (int other = 1; other < teams.members; ++other) total += share_of(other, tile);
    if (output_of(tile) < outputs) out[output_of(tile)] = total;
  }
}

template <bool backward, class Stored>
void apply_factors(const Device& device, const FrontBatch& batch, const Stored* factors,
                   const FrontVectors& vectors) {
  using Strip = ProductStrip<backward, Stored>;
  const int order = batch.most_pivots + batch.most_rim;
  const unsigned wanted = divide_up(backward ? order : batch.most_pivots, Strip::terms_per_warp);
  const int members = std::min(static_cast<int>(std::bit_ceil(wanted)), int{most_product_warps});
  const int per_front = divide_up(backward ? batch.most_pivots : order, Strip::outputs);
  const ProductTeams teams{members, per_front, batch.count * per_front};
  const int teams_per_block = members == 1 ? 4 : 1;
  launch(activate(device), "applying factors", multiply_by_factors<backward, Stored>,
         {dim3(divide_up(teams.count, teams_per_block)), dim3(warp_size, members, teams_per_block),
          (members - 1) * Strip::tiles * warp_size * sizeof(Complex)},
         batch.fronts, factors, vectors, teams);
}

}  // namespace oth::cuda
