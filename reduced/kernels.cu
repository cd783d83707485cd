#include "blas/cuda/launch.cuh"
#include "reduced/cut_kernels.hpp"
#include "reduced/dense_block_kernels.hpp"
#include "reduced/reduced_kernels.hpp"
#include "reduced/slab_kernels.hpp"

namespace oth::cuda {

using namespace kernels;

template struct Launcher<FindBodies>;
template struct Launcher<FindNonzero>;
template struct Launcher<CollectRows<FaceFinder>>;
template struct Launcher<MarkRowEdges>;
template struct Launcher<ClassifyEdges>;
template struct Launcher<ClassifyFaces>;
template struct Launcher<FlagFaces>;
template struct Launcher<ClassifyConductors>;
template struct Launcher<FindRoles>;

template struct Launcher<GatherTransforms>;
template struct Launcher<SumOverYModes>;
template struct Launcher<WeighRows>;
template struct Launcher<SubtractPieces>;
template struct Launcher<SetEntries>;
template struct Launcher<GatherRows>;
template struct Launcher<ScatterRows>;

template struct Launcher<FinishReducedProduct>;
template struct Launcher<KeepActive>;
template struct Launcher<FillRoughField>;
template struct Launcher<AddNumbers>;
template struct Launcher<WholeResidual>;
template struct Launcher<InsertValues>;
template struct Launcher<AddOnFreeEdges>;

template struct Launcher<FillSlab>;
template struct Launcher<FillLayerFaces>;
template struct Launcher<PlaceRows>;
template struct Launcher<HoldConductors>;
template struct Launcher<FindSlabSource>;
template struct Launcher<FindSlabCurrents>;
template struct Launcher<AddColumns>;

template struct Launcher<FindSecondMediumWeights>;
template struct Launcher<DriveSecondMedium>;
template struct Launcher<ApplyWeights>;
template struct Launcher<LocalTerms>;
template struct Launcher<WeighLoops>;
template struct Launcher<WeighCells>;
template struct Launcher<FindFaceExcess>;
template struct Launcher<FindFaceCurrents>;

}  // namespace oth::cuda
