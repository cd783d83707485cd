#include "blas/cuda/launch.cuh"
#include "solver/krylov_kernels.hpp"
#include "solver/residual_kernels.hpp"
#include "solver/whole_system_kernels.hpp"

namespace oth::cuda {

using namespace kernels;

template struct Launcher<UpdateScalars>;
template struct Launcher<StepAndTurn>;
template struct Launcher<Turn>;
template struct Launcher<UpdateResidual>;
template struct Launcher<StepTwiceAndUpdate>;
template struct Launcher<UpdateShadow>;
template struct Launcher<StabilisedTurn>;
template struct Launcher<StabilisedStep>;

template struct Launcher<FindDiagonalEdges>;
template struct Launcher<ApplyDiagonal>;
template struct Launcher<WeightedNorm>;
template struct Launcher<SettleConductors>;
template struct Launcher<WeighRowsOfField>;

}  // namespace oth::cuda
