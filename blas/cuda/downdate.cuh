#pragma once

#include <cuda_pipeline.h>

#include "blas/batch.hpp"
#include "blas/cuda/launch.cuh"
#include "blas/cuda/tensor_tile.cuh"

namespace oth::cuda {

/// A block of threads takes a square tile, and each of its warps 32 rows by 16 columns of that.
template <int tile_side, int stage_depth, int stage_count>
struct DowndateTile {
  static constexpr int side = tile_side;
  static constexpr int depth = stage_depth;
  static constexpr int stages = stage_count;
  static constexpr int threads = side / 32 * (side / 16) * warp_size;
  /// With these pitches the lanes that load together find their entries in different banks.
  static constexpr int left_pitch = side + 2;
  static constexpr int right_pitch = side + 1;
  static constexpr int stage_entries = depth * (left_pitch + right_pitch);
  static constexpr std::size_t shared_bytes = stages * stage_entries * sizeof(Complex);
};

using DeepTile = DowndateTile<64, 8, 3>;
/// Small fronts wait for memory, not for arithmetic, so more blocks are better than larger ones.
using ShallowTile = DowndateTile<32, 8, 2>;

template <class Tile, class Kernel>
__global__ void __launch_bounds__(Tile::threads, 512 / Tile::threads)
    downdate_tiles(const __grid_constant__ Kernel kernel, int down, int across) {
  extern __shared__ __align__(16) char shared[];
  wait_for_previous_kernel();
  const auto block = kernel.block(blockIdx.x / (down * across));
  const int first_row = blockIdx.x / across % down * Tile::side;
  const int first_column = blockIdx.x % across * Tile::side;
  if (first_row >= block.rows || first_column >= block.columns || !block.needs_tile(first_row, first_column))
    return;

  // Each thread copies one column of both operands. What lies past their sides is never stored.
  auto* const stages = reinterpret_cast<Complex*>(shared);
  constexpr int copiers = Tile::threads / Tile::side;
  const int copied = threadIdx.x % Tile::side;
  const int first_depth = block.first_depth(first_row, first_column);
  const int steps = divide_up(block.depth - first_depth, Tile::depth);
  const Index skipped = (first_depth + threadIdx.x / Tile::side) * block.stride;
  const Complex* left = block.left + skipped + min(first_row + copied, block.rows - 1);
  const int left_to_right =
      static_cast<int>(block.right + skipped + min(first_column + copied, block.columns - 1) - left);
  const int jump = static_cast<int>(copiers * block.stride);
  int remaining = block.depth - first_depth - static_cast<int>(threadIdx.x / Tile::side);
  const auto fetch = [&](int step) {
    Complex* const stage = stages + step % Tile::stages * Tile::stage_entries + copied;
#pragma unroll
    for (int i = 0; i < Tile::depth / copiers && step < steps; ++i) {
      const int p = i * copiers + threadIdx.x / Tile::side;
      Complex* const to_left = stage + p * Tile::left_pitch;
      Complex* const to_right = stage + Tile::depth * Tile::left_pitch + p * Tile::right_pitch;
      if (remaining > 0) {
        __pipeline_memcpy_async(to_left, left, sizeof(Complex));
        __pipeline_memcpy_async(to_right, left + left_to_right, sizeof(Complex));
      } else {
        *to_left = *to_right = Complex{};
      }
      left += jump;
      remaining -= copiers;
    }
    __pipeline_commit();
  };
#pragma unroll
  for (int step = 0; step < Tile::stages - 1; ++step) fetch(step);

  // The columns of the right operand are interleaved, so that neighbouring lanes get neighbouring results.
  const int warp = threadIdx.x / warp_size;
  const int group = threadIdx.x % warp_size / 4;
  const int member = threadIdx.x % 4;
  const int warp_row = warp / (Tile::side / 16) * 32;
  const int warp_column = warp % (Tile::side / 16) * 16;
  const bool idle = first_row + warp_row >= block.rows || first_column + warp_column >= block.columns;
  double re[2][2][4] = {};
  double im[2][2][4] = {};
  const auto for_own_entries = [&](const auto& visit) {
#pragma unroll
    for (int entry = 0; entry < 16; ++entry) {
      const int m = entry / 8;
      const int n = entry / 2 % 2;
      const int i = entry / 4 % 2 * 2 + entry % 2;
      const int row = first_row + warp_row + entry / 4 * 8 + group;
      const int column = first_column + warp_column + entry % 4 * 4 + member;
      visit(row, column, re[m][n][i], im[m][n][i]);
    }
  };
  for_own_entries([&](int row, int column, double& real, double& imaginary) {
    const Complex start = block.start(min(row, block.rows - 1), min(column, block.columns - 1));
    real = -start.re;
    imaginary = -start.im;
  });

#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    __pipeline_wait_prior(Tile::stages - 2);
    __syncthreads();
    fetch(step + Tile::stages - 1);
    if (idle) continue;
    const Complex* const stage = stages + step % Tile::stages * Tile::stage_entries;
    const Complex* const a = stage + member * Tile::left_pitch + warp_row + group;
    const Complex* const b = stage + Tile::depth * Tile::left_pitch + member * Tile::right_pitch +
                             warp_column + group / 2 + group % 2 * 4;
#pragma unroll
    for (int p = 0; p < Tile::depth; p += 4) {
      const Complex columns[2] = {b[p * Tile::right_pitch], b[p * Tile::right_pitch + 8]};
#pragma unroll
      for (int m = 0; m < 2; ++m) {
        const Complex upper = a[p * Tile::left_pitch + 16 * m];
        const Complex lower = a[p * Tile::left_pitch + 16 * m + 8];
#pragma unroll
        for (int n = 0; n < 2; ++n) {
          multiply_tile(re[m][n], {upper.re, lower.re}, columns[n].re);
          multiply_tile(im[m][n], {upper.re, lower.re}, columns[n].im);
        }
#pragma unroll
        for (int n = 0; n < 2; ++n) {
          multiply_tile(re[m][n], {upper.im, lower.im}, -columns[n].im);
          multiply_tile(im[m][n], {upper.im, lower.im}, columns[n].re);
        }
      }
    }
  }
  for_own_entries([&](int row, int column, double real, double imaginary) {
    if (row < block.rows && column < block.columns) block.store(row, column, {-real, -imaginary});
  });
}

template <class Tile, class Kernel>
void launch_tiles(CudaBackend& backend, const BatchShape& shape, const Kernel& kernel) {
  const int down = divide_up(shape.rows, Tile::side);
  const int across = divide_up(shape.columns, Tile::side);
  backend.allow_all_shared_memory(reinterpret_cast<const void*>(downdate_tiles<Tile, Kernel>));
  launch(backend, Kernel::name, downdate_tiles<Tile, Kernel>,
         {dim3(shape.matrices * down * across), Tile::threads, Tile::shared_bytes}, kernel, down, across);
}

template <class Kernel>
void downdate(const Device& device, const BatchShape& shape, int depth, const Kernel& kernel) {
  static_assert(DeepTile::side >= Downdate::rows_in_place);
  CudaBackend& backend = activate(device);
  // A product in place is as deep as it is high, so its rows fit in either tile.
  if (depth <= ShallowTile::side) return launch_tiles<ShallowTile>(backend, shape, kernel);
  launch_tiles<DeepTile>(backend, shape, kernel);
}

}  // namespace oth::cuda
