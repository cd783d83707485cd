#include <algorithm>
#include <future>
#include <string>
#include <utility>

#include "blas/cuda/backend.cuh"
#include "blas/errors.hpp"

namespace oth {
namespace cuda {
namespace {

__global__ void probe_architecture() {}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

void require_gpu(int ordinal) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) throw ResourceError("no NVIDIA driver is installed");
    throw ResourceError("the NVIDIA driver supports CUDA " + version_text(driver) +
                        ", and this program needs " + version_text(CUDART_VERSION));
  }
  check(status, "looking for a GPU");
  if (ordinal < 0 || ordinal >= count) {
    throw ResourceError("there is no GPU " + std::to_string(ordinal) + ": " + std::to_string(count) +
                        " visible, counted from 0");
  }
}

/// The architecture that the code which this GPU runs was written for, as 90 for sm_90.
int architecture_in_use(const cudaDeviceProp& properties) {
  cudaFuncAttributes attributes;
  const cudaError_t status = cudaFuncGetAttributes(&attributes, probe_architecture);
  if (status == cudaSuccess) return attributes.ptxVersion;
  std::string built;
  for (const int architecture : {__CUDA_ARCH_LIST__}) built += " sm_" + std::to_string(architecture / 10);
  throw ResourceError(std::string(properties.name) + " is sm_" +
                      std::to_string(properties.major * 10 + properties.minor) +
                      ", and this program was built for" + built + " (" + cudaGetErrorString(status) +
                      "); set CMAKE_CUDA_ARCHITECTURES and build again");
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw ResourceError(std::string("CUDA failed ") + action + ": " + cudaGetErrorString(status));
}

void check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw ResourceError(std::string("cuBLAS failed ") + action + ": " + vendor().blas_status_text(status));
}

void check(cusolverStatus_t status, const char* action) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw ResourceError(std::string("cuSOLVER failed ") + action + ", with status " + std::to_string(status));
}

CudaBackend::CudaBackend(int ordinal) : ordinal_(ordinal) {
  require_gpu(ordinal);
  std::future<void> libraries = std::async(std::launch::async, [] {
    const TraceRange range("load cuBLAS and cuSOLVER");
    vendor();
  });
  activate();
  check(cudaGetDeviceProperties(&properties_, ordinal), "reading the GPU's properties");
  overlaps_launches_ = architecture_in_use(properties_) >= 90;
  libraries.get();  // A missing one is reported before any solve.
  make_events_and_slot();
}

CudaBackend::CudaBackend(int ordinal, const cudaDeviceProp& properties, bool overlaps_launches)
    : ordinal_(ordinal), properties_(properties), overlaps_launches_(overlaps_launches) {
  activate();
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  make_events_and_slot();
}

std::unique_ptr<Backend> CudaBackend::second_queue() const {
  return std::unique_ptr<Backend>(new CudaBackend(ordinal_, properties_, overlaps_launches_));
}

void CudaBackend::make_events_and_slot() {
  check(cudaEventCreate(&start_), "creating an event");
  check(cudaEventCreate(&stop_), "creating an event");
  check(cudaMalloc(&result_, result_bytes), "allocating");
}

CudaBackend::~CudaBackend() {
  cudaSetDevice(ordinal_);
  cudaFreeHost(staging_);
  if (cublas_ != nullptr) vendor().blas_destroy(cublas_);
  if (cusolver_ != nullptr) vendor().solver_destroy(cusolver_);
  cudaFree(scratch_);
  cudaFree(result_);
  cudaEventDestroy(start_);
  cudaEventDestroy(stop_);
  if (stream_ != nullptr) cudaStreamDestroy(stream_);
}

void CudaBackend::activate() const { check(cudaSetDevice(ordinal_), "selecting the GPU"); }

Rates CudaBackend::rates() const {
  int slowdown = 0;
  check(cudaDeviceGetAttribute(&slowdown, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal_),
        "reading the GPU's properties");
  return slowdown <= 2 ? data_centre_gpu_rates : graphics_card_rates;
}

std::size_t CudaBackend::free_bytes() const {
  activate();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the free memory");
  return free;
}

void* CudaBackend::allocate(std::size_t bytes) {
  activate();
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating");
  return memory;
}

void CudaBackend::release(void* memory) noexcept { cudaFree(memory); }

void CudaBackend::zero(void* memory, std::size_t bytes) {
  activate();
  check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
}

void CudaBackend::copy(void* to, const void* from, std::size_t bytes) {
  activate();
  if (stream_ == nullptr) return check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying");
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
  synchronize();
}

void* CudaBackend::staging(std::size_t bytes) {
  if (bytes > staging_bytes_) {
    activate();
    cudaFreeHost(std::exchange(staging_, nullptr));
    staging_bytes_ = 0;
    check(cudaMallocHost(&staging_, bytes), "allocating pinned host memory");
    staging_bytes_ = bytes;
  }
  return staging_;
}

void CudaBackend::synchronize() {
  activate();
  check(cudaStreamSynchronize(stream_), "running a kernel");
}

void CudaBackend::start_timer() {
  activate();
  check(cudaEventRecord(start_, stream_), "recording an event");
}

double CudaBackend::stop_timer() {
  float milliseconds = 0;
  check(cudaEventRecord(stop_, stream_), "recording an event");
  check(cudaEventSynchronize(stop_), "running a kernel");
  check(cudaEventElapsedTime(&milliseconds, start_, stop_), "reading the clock");
  return milliseconds * 1e-3;
}

void* CudaBackend::reduction_scratch(std::size_t bytes) {
  if (bytes > scratch_bytes_) {
    const std::size_t wanted = std::max(bytes, std::size_t{1} << 20);
    cudaFree(std::exchange(scratch_, nullptr));
    scratch_bytes_ = 0;
    check(cudaMalloc(&scratch_, wanted), "allocating");
    scratch_bytes_ = wanted;
  }
  return scratch_;
}

void CudaBackend::allow_all_shared_memory(const void* kernel) {
  if (!kernels_with_all_shared_memory_.insert(kernel).second) return;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(properties_.sharedMemPerBlockOptin)),
        "granting shared memory");
}

cublasHandle_t CudaBackend::cublas() {
  if (cublas_ != nullptr) return cublas_;
  check(vendor().blas_create(&cublas_), "starting");
  check(vendor().blas_set_stream(cublas_, stream_), "taking a stream");
  return cublas_;
}

cusolverDnHandle_t CudaBackend::cusolver() {
  if (cusolver_ != nullptr) return cusolver_;
  check(vendor().solver_create(&cusolver_), "starting");
  check(vendor().solver_set_stream(cusolver_, stream_), "taking a stream");
  return cusolver_;
}

}  // namespace cuda

int count_cuda_devices() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::unique_ptr<Backend> make_cuda_backend(int ordinal) {
  return std::make_unique<cuda::CudaBackend>(ordinal);
}

}  // namespace oth
