#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace oth::cuda {

/// What we use of cuBLAS and cuSOLVER. They are loaded when a GPU starts, not with the program, which can
/// therefore check decks and solve on the CPU where CUDA is not installed.
struct VendorLibraries {
  decltype(&cublasCreate_v2) blas_create;
  decltype(&cublasDestroy_v2) blas_destroy;
  decltype(&cublasSetStream_v2) blas_set_stream;
  decltype(&cublasGetStatusString) blas_status_text;
  decltype(&cublasZgemmStridedBatched_64) zgemm;
  decltype(&cusolverDnCreate) solver_create;
  decltype(&cusolverDnDestroy) solver_destroy;
  decltype(&cusolverDnSetStream) solver_set_stream;
  decltype(&cusolverDnZgetrf_bufferSize) zgetrf_work_size;
  decltype(&cusolverDnZgetrf) zgetrf;
  decltype(&cusolverDnZgetrs) zgetrs;
};

/// Throws ResourceError if either cannot be loaded.
const VendorLibraries& vendor();

}  // namespace oth::cuda
