#include "blas/cuda/launch.cuh"
#include "blas/level1_kernels.hpp"
#include "blas/several_vectors_kernels.hpp"
#include "blas/shared_inverse_kernels.hpp"

namespace oth::cuda {

template struct Launcher<kernels::Zcopy>;
template struct Launcher<kernels::Zconj>;
template struct Launcher<kernels::Zscal>;
template struct Launcher<kernels::Zaxpy>;
template struct Launcher<kernels::Zaxbycz>;
template struct Launcher<kernels::Zdotu>;
template struct Launcher<kernels::Zdotc>;
template struct Launcher<kernels::SquaredNorm>;
template struct Launcher<kernels::Project>;
template struct Launcher<kernels::DotProducts>;
template struct Launcher<kernels::Combine>;
template struct Launcher<kernels::TakeColumns>;
template struct Launcher<kernels::Permute>;

}  // namespace oth::cuda
