#include "blas/cuda/launch.cuh"
#include "physics/source_kernels.hpp"

namespace oth::cuda {

template struct Launcher<model::AddDeposits>;
template struct Launcher<model::AddScatteringSource>;
template struct Launcher<model::FindInterfaceCurrents>;
template struct Launcher<model::CancelIncident>;

}  // namespace oth::cuda
