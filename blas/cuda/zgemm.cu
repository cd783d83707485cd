#include <cuda_pipeline.h>

#include <limits>

#include "blas/cuda/launch.cuh"
#include "blas/cuda/tensor_tile.cuh"
#include "blas/zgemm.hpp"

namespace oth::cuda {
namespace {

/// One side of a matrix along which there are many entries, possibly in stacked batches.
template <class T>
struct LongSide {
  T* data;
  Index stride;
  Index batch_stride;
  /// Along the matrix's other side.
  Index across;

  __device__ T* at(Index length, Index batches, Index i) const {
    const Index batch = batches > 1 ? static_cast<unsigned>(i) / static_cast<unsigned>(length) : 0;
    return data + batch * batch_stride + (i - batch * length) * stride;
  }
};

/// How the width is cut. Each slice has its own blocks, and the narrow ones come last and have a tile less.
struct Slicing {
  int wide_tiles;
  int wide_slices, narrow_slices;
  /// Of one slice.
  int wide_blocks, narrow_blocks;
};

/// out[h][s] = sum over k of streamed[h][k] resident[k][s], for many h and few s. A transform is a small
/// matrix applied to a large field, and is this product or its transpose.
struct SkinnyProduct {
  LongSide<const Complex> streamed;
  LongSide<Complex> out;
  const Complex* resident;
  Index resident_depth_stride, resident_stride;
  /// h runs over `stacked` batches of `length`.
  Index length, stacked;
  int width, depth;
  Slicing slicing;
  bool adds_to_out;
};

constexpr int tile_length = 16;
constexpr int tile_width = 8;
constexpr int panel_depth = 4;
/// The accumulators of five tiles and four panels of look-ahead fill a thread's registers.
constexpr int most_tiles = 5;
constexpr int ahead = 4;
constexpr int warps = 8;

/// The tensor cores want two real parts in neighbouring registers, which one 16-byte load cannot give.
__device__ __forceinline__ double2 load_in_parts(const Complex* value) {
  double2 parts;
  asm volatile("ld.global.f64 %0, [%1];" : "=d"(parts.x) : "l"(value));
  asm volatile("ld.global.f64 %0, [%1+8];" : "=d"(parts.y) : "l"(value));
  return parts;
}

/// A warp's 16 entries of h by `tiles` times 8 entries of s. Three real products do the work of four: with
/// rr = Ar Br, ii = Ai Bi and ss = (Ar + Ai)(Br + Bi), C = rr - ii + j (ss - rr - ii).
template <int tiles>
__device__ __forceinline__ void multiply_strip(const SkinnyProduct& p, const Complex* slice, Index first,
                                               int first_s) {
  const int lane = threadIdx.x % warp_size;
  const int member = lane % panel_depth;
  const Complex* in[2];
  const Index own_h = first + lane / panel_depth;
  for (int half = 0; half < 2; ++half) {
    const Index h = min(own_h + half * tile_length / 2, p.length * p.stacked - 1);
    in[half] = p.streamed.at(p.length, p.stacked, h) + member * p.streamed.across;
  }
  // The streamed operand goes straight to registers, some panels before its use, so warps need no barrier.
  int left = p.depth - member;
  const auto load = [&](double2(&panel)[2]) {
    for (int half = 0; half < 2; ++half) {
      panel[half] = left > 0 ? load_in_parts(in[half]) : double2{};
      in[half] += panel_depth * p.streamed.across;
    }
    left -= panel_depth;
  };
  double2 a[ahead][2];
#pragma unroll
  for (int i = 0; i < ahead; ++i) load(a[i]);

  double rr[tiles][4] = {};
  double ii[tiles][4] = {};
  double ss[tiles][4] = {};
  const Complex* b = slice + lane;
  const auto multiply_panel = [&](const double2(&panel)[2]) {
#pragma unroll
    for (int n = 0; n < tiles; ++n, b += warp_size) {
      const Complex value = *b;
      multiply_tile(rr[n], {panel[0].x, panel[1].x}, value.re);
      multiply_tile(ii[n], {panel[0].y, panel[1].y}, value.im);
      multiply_tile(ss[n], {panel[0].x + panel[0].y, panel[1].x + panel[1].y}, value.re + value.im);
    }
  };
  int panels = divide_up(p.depth, panel_depth);
#pragma unroll 1
  for (; panels >= ahead; panels -= ahead) {
#pragma unroll
    for (int i = 0; i < ahead; ++i) {
      multiply_panel(a[i]);
      load(a[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < ahead - 1; ++i) {
    if (i < panels) multiply_panel(a[i]);
  }

#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const Index h = own_h + half * tile_length / 2;
    Complex* target = p.out.at(p.length, p.stacked, h) + (first_s + member) * p.out.across;
    const int room = h < p.length * p.stacked ? p.width - first_s - member : 0;
#pragma unroll
    for (int step = 0; step < 2 * tiles; ++step, target += tile_width / 2 * p.out.across) {
      const int n = step / 2;
      const int i = 2 * half + step % 2;
      const Complex value{rr[n][i] - ii[n][i], ss[n][i] - rr[n][i] - ii[n][i]};
      if (step * tile_width / 2 < room) *target = p.adds_to_out ? *target + value : value;
    }
  }
}

/// Fills shared memory as [panel][tile][lane], the order in which the tensor cores take it. The columns of a
/// tile are interleaved so that neighbouring lanes end up with neighbouring results.
__device__ void load_slice(const SkinnyProduct& p, int first_s, int tiles, Complex* slice) {
  const int lane = threadIdx.x % warp_size;
  const int column = lane / panel_depth;
  for (int i = threadIdx.x / warp_size; i < divide_up(p.depth, panel_depth) * tiles; i += warps) {
    const int k = i / tiles * panel_depth + lane % panel_depth;
    const int s = first_s + i % tiles * tile_width + column / 2 + column % 2 * tile_width / 2;
    Complex* const target = slice + i * warp_size + lane;
    if (k < p.depth && s < p.width) {
      __pipeline_memcpy_async(target, p.resident + k * p.resident_depth_stride + s * p.resident_stride,
                              sizeof(Complex));
    } else {
      *target = {};
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

template <int limit>
__device__ __forceinline__ void multiply_strips(const SkinnyProduct& p, const Complex* slice, int first_s,
                                                int tiles, int block, int blocks) {
  if constexpr (limit > 1) {
    if (tiles < limit) return multiply_strips<limit - 1>(p, slice, first_s, tiles, block, blocks);
  }
  const Index step = Index{blocks} * warps * tile_length;
#pragma unroll 1
  for (Index first = (threadIdx.x / warp_size * blocks + block) * tile_length; first < p.length * p.stacked;
       first += step) {
    multiply_strip<limit>(p, slice, first, first_s);
  }
}

/// A block keeps one slice of the resident matrix in shared memory for its whole life. Slices get blocks
/// about in proportion to their widths, so they pass over the streamed operand together and share it in L2.
__global__ void __launch_bounds__(warps* warp_size, 1) zgemm_slices(const __grid_constant__ SkinnyProduct p) {
  extern __shared__ __align__(16) char shared[];
  const Slicing& cut = p.slicing;
  const int past_wide = static_cast<int>(blockIdx.x) - cut.wide_slices * cut.wide_blocks;
  const bool wide = past_wide < 0;
  const int tiles = wide ? cut.wide_tiles : cut.wide_tiles - 1;
  const int blocks = wide ? cut.wide_blocks : cut.narrow_blocks;
  const int block = wide ? blockIdx.x : past_wide;
  const int first_s = ((wide ? 0 : cut.wide_slices * cut.wide_tiles) + block / blocks * tiles) * tile_width;
  auto* const values = reinterpret_cast<Complex*>(shared);
  wait_for_previous_kernel();
  load_slice(p, first_s, tiles, values);
  multiply_strips<most_tiles>(p, values, first_s, tiles, block % blocks, blocks);
}

/// Cuts the width into slices of up to `most` tiles, and rounds their shares of the blocks so that the
/// busiest tensor core ends first.
Slicing best_slicing(int all_tiles, int most, Index strips, int processors) {
  constexpr int cores_per_processor = 4;
  // Fetching a strip and storing its results takes as long as this many tiles.
  constexpr double strip_overhead = 0.3;
  const int slices = divide_up(all_tiles, most);
  const int tiles = divide_up(all_tiles, slices);
  const int narrow = slices * tiles - all_tiles;
  const int wide = slices - narrow;
  const int blocks = std::max(processors, slices);
  const auto with_share = [&](int share) {
    const int wide_blocks = std::clamp(share, 1, (blocks - narrow) / wide);
    return Slicing{tiles, wide, narrow, wide_blocks,
                   narrow == 0 ? 0 : (blocks - wide * wide_blocks) / narrow};
  };
  const auto slice_time = [&](int own_tiles, int own_blocks) {
    return divide_up<Index>(strips, cores_per_processor * own_blocks) * (own_tiles + strip_overhead);
  };
  const auto time = [&](const Slicing& cut) {
    return std::max(slice_time(tiles, cut.wide_blocks),
                    narrow == 0 ? 0 : slice_time(tiles - 1, cut.narrow_blocks));
  };
  const int fair_share = static_cast<int>(Index{blocks} * tiles / all_tiles);
  const Slicing down = with_share(fair_share);
  const Slicing up = with_share(fair_share + 1);
  return time(up) < time(down) ? up : down;
}

void multiply_skinny(CudaBackend& backend, SkinnyProduct p) {
  const cudaDeviceProp& card = backend.properties();
  const int shared_bytes = static_cast<int>(card.sharedMemPerBlockOptin);
  backend.allow_all_shared_memory(reinterpret_cast<const void*>(zgemm_slices));
  constexpr int panel_bytes = warp_size * sizeof(Complex);
  // Narrower slices would be bound by L2, so a depth that leaves no room for these is taken in passes.
  const int all_tiles = divide_up(p.width, tile_width);
  const int least_tiles = std::min(4, all_tiles);
  const int all_depth = p.depth;
  const int all_panels = std::max(1, divide_up(all_depth, panel_depth));
  const int panels = divide_up(all_panels, divide_up(all_panels, shared_bytes / panel_bytes / least_tiles));
  // A small product gets narrow slices, to give every warp a strip.
  const Index strips = divide_up<Index>(p.length * p.stacked, tile_length);
  const int tiles = static_cast<int>(
      std::clamp<Index>(divide_up<Index>(strips * all_tiles, card.multiProcessorCount * warps), 1,
                        std::min(most_tiles, shared_bytes / panel_bytes / panels)));
  const Slicing& cut = p.slicing = best_slicing(all_tiles, tiles, strips, card.multiProcessorCount);
  const int blocks = cut.wide_slices * cut.wide_blocks + cut.narrow_slices * cut.narrow_blocks;
  for (int done = 0; done == 0 || done < all_depth; done += panels * panel_depth) {
    p.depth = std::min(panels * panel_depth, all_depth - done);
    launch(backend, "Zgemm", zgemm_slices,
           {dim3(blocks), warps * warp_size, std::size_t(panels * cut.wide_tiles * panel_bytes)}, p);
    p.streamed.data += p.depth * p.streamed.across;
    p.resident += p.depth * p.resident_depth_stride;
    p.adds_to_out = true;
  }
}

/// The view of one batch, or of `stacked` batches that share B, in which the longer side is streamed.
SkinnyProduct skinny_view(const MatrixProduct& p, Index batch, Index stacked) {
  const Complex* const a = p.a.data + batch * p.a.batch_stride;
  const Complex* const b = p.b.data + batch * p.b.batch_stride;
  Complex* const c = p.c.data + batch * p.c.batch_stride;
  const int depth = static_cast<int>(p.depth);
  if (stacked > 1 || p.rows >= p.columns) {
    return {{a, p.a.row_stride, p.a.batch_stride, 1},
            {c, p.c.row_stride, p.c.batch_stride, 1},
            b,
            p.b.row_stride,
            1,
            p.rows,
            stacked,
            static_cast<int>(p.columns),
            depth};
  }
  return {{b, 1, 0, p.b.row_stride},
          {c, 1, 0, p.c.row_stride},
          a,
          1,
          p.a.row_stride,
          p.columns,
          1,
          static_cast<int>(p.rows),
          depth};
}

void own_zgemm(CudaBackend& backend, const MatrixProduct& p) {
  const bool stack =
      p.b.batch_stride == 0 && std::max(p.rows * p.batches, p.columns) <= std::numeric_limits<int>::max();
  const Index stacked = stack ? p.batches : 1;
  for (Index batch = 0; batch < p.batches; batch += stacked) {
    multiply_skinny(backend, skinny_view(p, batch, stacked));
  }
}

/// cuBLAS is column-major, so it is given C^T = B^T A^T.
void cublas_zgemm(cublasHandle_t handle, const MatrixProduct& p) {
  const cuDoubleComplex one{1, 0};
  const cuDoubleComplex zero{0, 0};
  const auto in = [](const Complex* data) { return reinterpret_cast<const cuDoubleComplex*>(data); };
  check(vendor().zgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, p.columns, p.rows, p.depth, &one, in(p.b.data),
                       p.b.row_stride, p.b.batch_stride, in(p.a.data), p.a.row_stride, p.a.batch_stride,
                       &zero, reinterpret_cast<cuDoubleComplex*>(p.c.data), p.c.row_stride, p.c.batch_stride,
                       p.batches),
        "in Zgemm");
}

}  // namespace

void zgemm(const Device& device, const MatrixProduct& product, GemmEngine engine) {
  CudaBackend& backend = activate(device);
  // Ours has been measured against cuBLAS on Hopper only.
  const bool own =
      engine == GemmEngine::own || (engine == GemmEngine::fastest && backend.properties().major == 9);
  own ? own_zgemm(backend, product) : cublas_zgemm(backend.cublas(), product);
}

}  // namespace oth::cuda
