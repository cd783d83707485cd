#include "blas/cuda/downdate.cuh"
#include "direct/dense_kernels.hpp"
#include "direct/factor_products.cuh"
#include "direct/multifrontal_kernels.hpp"

namespace oth::cuda {
namespace {

template <int most_order, int row_threads, int column_threads>
struct BlockTeam {
  static constexpr int side = most_order, rows = row_threads, columns = column_threads;
  int row, column;

  /// Registers need loops of a fixed length.
  __device__ static constexpr int count(int /*order*/, int threads) { return side / threads; }
  __device__ static void wait() { __syncthreads(); }
};

template <class Team>
__global__ void __launch_bounds__(Team::rows* Team::columns) invert_blocks(kernels::PanelRows rows) {
  __shared__ __align__(16) char shared[sizeof(kernels::PivotExchange<Team::side>)];
  wait_for_previous_kernel();
  kernels::invert_pivot_block(rows.corner(blockIdx.x),
                              *reinterpret_cast<kernels::PivotExchange<Team::side>*>(shared),
                              Team{static_cast<int>(threadIdx.y), static_cast<int>(threadIdx.x)});
}

template <class Team>
void invert_with(const Device& device, int matrices, const kernels::PanelRows& rows) {
  launch(activate(device), "InvertPivotBlocks", invert_blocks<Team>,
         {dim3(matrices), dim3(Team::columns, Team::rows)}, rows);
}

}  // namespace

void invert_pivot_blocks(const Device& device, int matrices, int most_rows, const kernels::PanelRows& rows) {
  if (most_rows <= 16) return invert_with<BlockTeam<16, 8, 4>>(device, matrices, rows);
  if (most_rows <= 32) return invert_with<BlockTeam<32, 16, 8>>(device, matrices, rows);
  invert_with<BlockTeam<kernels::pivot_block, 32, 8>>(device, matrices, rows);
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
