#include "blas/cuda/launch.cuh"
#include "solver/dense_block_kernels.hpp"
#include "solver/krylov_kernels.hpp"
#include "solver/reduced_kernels.hpp"
#include "solver/residual_kernels.hpp"
#include "solver/slab_kernels.hpp"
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

template struct Launcher<FindBodies>;
template struct Launcher<FindNonzero>;
template struct Launcher<ClassifyEdges>;
template struct Launcher<ClassifyFaces>;
template struct Launcher<ClassifyConductors>;
template struct Launcher<FindRoles>;
template struct Launcher<GatherTransforms>;
template struct Launcher<SumOverYModes>;
template struct Launcher<WeighRows>;
template struct Launcher<AddImpedances>;
template struct Launcher<AddOuterProduct>;
template struct Launcher<GatherEdges>;
template struct Launcher<ScatterEdges>;
template struct Launcher<FinishReducedProduct>;
template struct Launcher<KeepActive>;
template struct Launcher<FillRoughField>;
template struct Launcher<AddNumbers>;
template struct Launcher<FillSlab>;
template struct Launcher<HoldConductors>;
template struct Launcher<FindSlabSource>;
template struct Launcher<FindSlabCurrents>;
template struct Launcher<AddColumns>;
template struct Launcher<WholeResidual>;
template struct Launcher<FindSecondMediumWeights>;
template struct Launcher<ApplyWeights>;
template struct Launcher<LocalTerms>;
template struct Launcher<InsertValues>;
template struct Launcher<AddOnFreeEdges>;
template struct Launcher<FindDiagonalEdges>;
template struct Launcher<ApplyDiagonal>;
template struct Launcher<WeightedNorm>;
template struct Launcher<SettleConductors>;
template struct Launcher<WeighRowsOfField>;

}  // namespace oth::cuda
