#pragma once

#include "blas/launch.hpp"
#include "blas/openblas_threads.hpp"

// Kernels over a batch of dense matrices of different sizes. Such a kernel has a `name`, and
//   OTH_HD Block block(int matrix) const;
// which gives the work on one matrix. A block has `rows` and `columns`, and the members that its launcher
// names below.

namespace oth {

/// The number of matrices, and the largest size of a block.
struct BatchShape {
  int matrices;
  int rows;
  int columns;
};

/// A kernel of one index that calls `block(row, column)` on every entry of a batch.
template <class Kernel>
struct EachEntry {
  static constexpr const char* name = Kernel::name;
  static constexpr int bytes = Kernel::bytes;
  Kernel kernel;
  BatchShape shape;

  OTH_HD void operator()(Index i) const {
    const Index line = i / shape.columns;
    const int column = static_cast<int>(i - line * shape.columns);
    const int matrix = static_cast<int>(line / shape.rows);
    const int row = static_cast<int>(line - Index{matrix} * shape.rows);
    const auto block = kernel.block(matrix);
    if (row < block.rows && column < block.columns) block(row, column);
  }
};

/// The CPU finds each block once for a whole row.
template <class Kernel>
void run_on_host(Index entries, const EachEntry<Kernel>& each, void* sum) {
  const int rows = each.shape.rows;
  const auto run_row = [&](Index line) {
    const auto block = each.kernel.block(static_cast<int>(line / rows));
    const int row = static_cast<int>(line % rows);
    for (int column = 0; row < block.rows && column < block.columns; ++column) block(row, column);
  };
  host::run_tasks(Index{each.shape.matrices} * rows, entries * Kernel::bytes, run_row, sum);
}

template <class Kernel>
void for_each_entry(const Device& device, const BatchShape& shape, const Kernel& kernel) {
  const Index entries = Index{shape.matrices} * shape.rows * shape.columns;
  if (entries > 0) for_each(device, entries, EachEntry<Kernel>{kernel, shape});
}

/// The base of a block for `downdate`, which calls
///   store(r, c, start(r, c) - sum over p < depth of left[p][r] right[p][c])
/// tile by tile. Up to `rows_in_place` rows, the result may replace `right`. Both operands lie in the same
/// rows of one matrix.
struct Downdate {
  static constexpr int rows_in_place = 64;
  const Complex* left;
  const Complex* right;
  Index stride;
  int rows, columns, depth;

  // A block of triangular matrices hides these two, which see the first row and column of a square tile.
  OTH_HD static bool needs_tile(int /*row*/, int /*column*/) { return true; }
  OTH_HD static int first_depth(int /*row*/, int /*column*/) { return 0; }
};

namespace host {

/// out = left^T right for one tile, whose rows are packed.
void multiply_tile(const Downdate& tile, Complex* out);

template <class Kernel>
void downdate(const BatchShape& shape, const Kernel& kernel) {
  // Larger tiles multiply faster, and waste more along the diagonal of a triangle.
  const int side = std::clamp(shape.rows / 8, Downdate::rows_in_place, 256);
  const int down = (shape.rows + side - 1) / side;
  const int across = (shape.columns + side - 1) / side;
  const Index tiles = Index{shape.matrices} * down * across;
  const OpenBlasThreads single(1);
#pragma omp parallel if (tiles > 1)
  {
    std::vector<Complex> product(Index{std::min(side, shape.rows)} * std::min(side, shape.columns));
#pragma omp for schedule(dynamic)
    for (Index tile = 0; tile < tiles; ++tile) {
      const auto block = kernel.block(static_cast<int>(tile / across / down));
      const int row = static_cast<int>(tile / across % down) * side;
      const int column = static_cast<int>(tile % across) * side;
      if (row >= block.rows || column >= block.columns || !block.needs_tile(row, column)) continue;
      const int first = block.first_depth(row, column);
      const int rows = std::min(side, block.rows - row);
      const int columns = std::min(side, block.columns - column);
      multiply_tile({block.left + first * block.stride + row, block.right + first * block.stride + column,
                     block.stride, rows, columns, block.depth - first},
                    product.data());
      for (int r = 0; r < rows; ++r) {
        for (int c = 0; c < columns; ++c)
          block.store(row + r, column + c, block.start(row + r, column + c) - product[r * columns + c]);
      }
    }
  }
}

}  // namespace host

namespace cuda {
/// Defined in blas/cuda/downdate.cuh.
template <class Kernel>
void downdate(const Device& device, const BatchShape& shape, int depth, const Kernel& kernel);
}  // namespace cuda

/// `depth` is the largest of any block, and `flops` goes into the profile.
template <class Kernel>
void downdate(const Device& device, const BatchShape& shape, int depth, double flops, const Kernel& kernel) {
  if (shape.matrices <= 0 || shape.rows <= 0 || shape.columns <= 0) return;
  device.run(Kernel::name, 0, flops, [&] {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) return cuda::downdate(device, shape, depth, kernel);
    }
    host::downdate(shape, kernel);
  });
}

}  // namespace oth
