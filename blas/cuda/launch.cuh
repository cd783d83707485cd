#pragma once

#include <algorithm>
#include <concepts>
#include <stdexcept>

#include "blas/cuda/reduction.cuh"
#include "blas/launch.hpp"

namespace oth::cuda {

inline constexpr int block_threads = 256;

template <class Integer>
OTH_HD constexpr Integer divide_up(Integer count, Integer share) {
  return (count + share - 1) / share;
}

/// Each block takes `rounds` consecutive stretches of its own width.
template <class Kernel, class Sum>
__global__ void __launch_bounds__(block_threads)
    for_each_index(Kernel kernel, Index count, int rounds, Sum* totals) {
  wait_for_previous_kernel();
  if (!begin_kernel(kernel)) return;
  Accumulator<Sum> sum;
  const Index first = Index{blockIdx.x} * rounds * blockDim.x + threadIdx.x;
  if constexpr (std::is_void_v<Sum>) {
    if (first < count) kernel(first);
  } else {
    const Index last = min(count, first + Index{rounds} * block_threads);
#pragma unroll 4
    for (Index i = first; i < last; i += block_threads) sum.run(kernel, i);
  }
  sum.finish(totals);
}

template <class Kernel>
concept Climbs = requires(const Kernel& kernel, const Site& lowest) { kernel.column(lowest); };

template <class Kernel>
struct SiteBody {
  using Type = Kernel;
};

template <Climbs Kernel>
struct SiteBody<Kernel> {
  using Type = decltype(std::declval<const Kernel&>().column(Site{}));
};

/// A kernel that climbs has more registers to a thread, and longer columns to repay their set-up.
template <class Kernel>
struct SiteTile {
  static constexpr int rows = Climbs<Kernel> ? 4 : 8;
  static constexpr int resident_blocks = Climbs<Kernel> ? 3 : 2;
  static constexpr int most_planes = Climbs<Kernel> ? 20 : 4;
};

/// Each block takes a tile of the plane up through `planes` of them, so that most of a stencil's neighbours
/// are already in its L1 cache.
template <class Kernel, class Sum>
__global__ void __launch_bounds__(warp_size* SiteTile<Kernel>::rows, SiteTile<Kernel>::resident_blocks)
    for_each_site(Kernel kernel, Lattice lattice, int planes, Sum* totals) {
  wait_for_previous_kernel();
  if (!begin_kernel(kernel)) return;
  Accumulator<Sum> sum;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < lattice.extent[0] && y < lattice.extent[1]) {
    const int first = lattice.first_plane + blockIdx.z * planes;
    const int last = min(lattice.extent[2], first + planes);
    if constexpr (Climbs<Kernel>) {
      Site site = make_site(lattice, x, y, first);
      const auto column = kernel.column(site);
#pragma unroll 1
      for (; site.at[2] < last; ++site.at[2], site.index += lattice.plane_stride) sum.run(column, site);
    } else {
#pragma unroll 1
      for (int z = first; z < last; ++z) sum.run(kernel, make_site(lattice, x, y, z));
    }
  }
  sum.finish(totals);
}

template <class Kernel, class Range, class Sum>
void launch_and_finish(CudaBackend& backend, void (*loop)(Kernel, Range, int, Sum*), const LaunchShape& shape,
                       const Kernel& kernel, const Range& range, int repeats, void* result) {
  if constexpr (!std::is_void_v<Sum>) {
    const unsigned blocks = shape.blocks.x * shape.blocks.y * shape.blocks.z;
    if (blocks > 1) {
      Sum* const totals = static_cast<Sum*>(backend.reduction_scratch(blocks * sizeof(Sum)));
      launch(backend, Kernel::name, loop, shape, kernel, range, repeats, totals);
      return launch(backend, Kernel::name, finish_sum<Kernel, Sum>, {1, finishing_threads}, kernel, totals,
                    blocks, static_cast<Sum*>(result));
    }
  }
  launch(backend, Kernel::name, loop, shape, kernel, range, repeats, static_cast<Sum*>(result));
}

template <class Kernel>
void Launcher<Kernel>::run(const Device& device, Index count, const Kernel& kernel, void* sum) {
  if constexpr (std::invocable<const Kernel&, Index>) {
    using Sum = std::invoke_result_t<const Kernel&, Index>;
    CudaBackend& backend = activate(device);
    const Index processors = backend.properties().multiProcessorCount;
    // Small blocks spread a short launch over all the multiprocessors.
    const Index threads = std::is_void_v<Sum> && count < 4 * processors * block_threads ? 64 : block_threads;
    // A reduction pays for each block's total, so its threads take several points.
    const Index most_rounds = std::is_void_v<Sum> ? 1 : 8;
    const Index rounds = std::clamp<Index>(count / (threads * processors * 16), 1, most_rounds);
    const Index blocks = std::max<Index>(1, divide_up(count, threads * rounds));
    launch_and_finish(backend, for_each_index<Kernel, Sum>, {dim3(blocks), dim3(threads)}, kernel, count,
                      static_cast<int>(rounds), sum);
  } else {
    throw std::logic_error("a lattice kernel was launched over a count");
  }
}

template <class Kernel>
void Launcher<Kernel>::run(const Device& device, const Lattice& lattice, const Kernel& kernel, void* sum) {
  using Body = typename SiteBody<Kernel>::Type;
  if constexpr (std::invocable<const Body&, Site>) {
    using Sum = std::invoke_result_t<const Body&, Site>;
    CudaBackend& backend = activate(device);
    const dim3 tile(warp_size, SiteTile<Kernel>::rows);
    const Point3 extent{lattice.extent[0], lattice.extent[1], lattice.planes()};
    const auto tiles = [&](int axis, int size) { return std::max(1, divide_up(extent[axis], size)); };
    const Index tiles_in_all = Index{tiles(0, tile.x)} * tiles(1, tile.y) * extent[2];
    const Index wanted_blocks = 12 * backend.properties().multiProcessorCount;
    const int most_planes =
        static_cast<int>(std::clamp<Index>(tiles_in_all / wanted_blocks, 1, SiteTile<Kernel>::most_planes));
    const dim3 blocks(tiles(0, tile.x), tiles(1, tile.y), tiles(2, most_planes));
    const int planes = tiles(2, blocks.z);
    launch_and_finish(backend, for_each_site<Kernel, Sum>, {blocks, tile}, kernel, lattice, planes, sum);
  } else {
    throw std::logic_error("a kernel of one index was launched over a lattice");
  }
}

}  // namespace oth::cuda
