#include "blas/cuda/downdate.cuh"
#include "direct/dense_kernels.hpp"
#include "direct/factor_products.cuh"
#include "direct/multifrontal_kernels.hpp"

namespace oth::cuda {
namespace {

struct BlockTeam {
  int row, rows, column, columns;
  __device__ static void wait() { __syncthreads(); }
};

__global__ void __launch_bounds__(512) invert_blocks(kernels::PanelRows rows, int pitch) {
  extern __shared__ __align__(16) char shared[];
  wait_for_previous_kernel();
  const BlockTeam team{static_cast<int>(threadIdx.y), static_cast<int>(blockDim.y),
                       static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x)};
  kernels::invert_pivot_block(rows.corner(blockIdx.x), reinterpret_cast<Complex*>(shared), pitch, team);
}

}  // namespace

void invert_pivot_blocks(const Device& device, int matrices, int most_rows, const kernels::PanelRows& rows) {
  CudaBackend& backend = activate(device);
  // An odd pitch spreads a column over the banks, but Turing has no room for it.
  const bool roomy =
      most_rows * (most_rows | 1) * sizeof(Complex) <= backend.properties().sharedMemPerBlockOptin;
  const int pitch = roomy ? most_rows | 1 : most_rows;
  const dim3 threads = most_rows <= 12 ? dim3(8, 4) : most_rows <= 32 ? dim3(8, 16) : dim3(16, 32);
  backend.allow_all_shared_memory(reinterpret_cast<const void*>(invert_blocks));
  launch(backend, "InvertPivotBlocks", invert_blocks,
         {dim3(matrices), threads, most_rows * pitch * sizeof(Complex)}, rows, pitch);
}

using namespace kernels;

template void downdate(const Device&, const BatchShape&, int, const ScaleRows&);
template void downdate(const Device&, const BatchShape&, int, const UpdateRows&);
template void downdate(const Device&, const BatchShape&, int, const FindComplements&);
template void downdate(const Device&, const BatchShape&, int, const StoreMultipliers<Complex>&);
template void downdate(const Device&, const BatchShape&, int, const StoreMultipliers<ShortComplex>&);
template void apply_factors<false>(const Device&, const FrontBatch&, const Complex*, const FrontVectors&);
template void apply_factors<true>(const Device&, const FrontBatch&, const Complex*, const FrontVectors&);
template void apply_factors<false>(const Device&, const FrontBatch&, const ShortComplex*,
                                   const FrontVectors&);
template void apply_factors<true>(const Device&, const FrontBatch&, const ShortComplex*, const FrontVectors&);

template struct Launcher<EachEntry<StoreTriangles<Complex>>>;
template struct Launcher<EachEntry<StoreTriangles<ShortComplex>>>;
template struct Launcher<FillPanel>;
template struct Launcher<EachEntry<AssemblePanels>>;
template struct Launcher<EachEntry<GatherFromChildren>>;
template struct Launcher<EachEntry<GatherFromParent>>;
template struct Launcher<PermutePivots>;

}  // namespace oth::cuda
