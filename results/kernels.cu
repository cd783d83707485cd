#include "blas/cuda/launch.cuh"
#include "results/kernels.hpp"
#include "results/tissue_kernel.hpp"

namespace oth::cuda {

template struct Launcher<analysis::ReadSamples>;
template struct Launcher<analysis::ReadNodes>;
template struct Launcher<analysis::OutwardPower>;
template struct Launcher<analysis::HeatInSubstance>;
template struct Launcher<analysis::HeatInInterfaces>;
template struct Launcher<analysis::PowerThroughInterfaces>;
template struct Launcher<analysis::VariationInRow>;
template struct Launcher<analysis::ReadTissue>;
template struct Launcher<analysis::GatherSide>;
template struct Launcher<analysis::FillPhases>;
template struct Launcher<analysis::SumAlongColumns>;
template struct Launcher<analysis::SumInLayers>;

}  // namespace oth::cuda
