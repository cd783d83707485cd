#pragma once

#include "blas/cuda/reduction.cuh"

namespace oth::cuda {

/// c += a b for a 16 x 4 by 4 x 8 real tile held across a warp. With g = lane / 4 and t = lane % 4, a lane
/// has a at rows g and g + 8 of column t, b at row t of column g, and c at those rows of columns 2t and 2t
/// + 1.
__device__ __forceinline__ void multiply_tile(double (&c)[4], const double (&a)[2], double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
        : "d"(a[half]), "d"(b));
  }
#else
  const int lane = threadIdx.x % warp_size;
#pragma unroll 1
  for (int k = 0; k < 4; ++k) {
    for (int i = 0; i < 4; ++i) {
      c[i] +=
          __shfl_sync(~0U, a[i / 2], lane / 4 * 4 + k) * __shfl_sync(~0U, b, (lane % 4 * 2 + i % 2) * 4 + k);
    }
  }
#endif
}

}  // namespace oth::cuda
