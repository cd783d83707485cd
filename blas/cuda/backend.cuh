#pragma once

#include <cuda_runtime.h>

#include <set>

#include "blas/cuda/vendor_libraries.hpp"
#include "blas/device.hpp"

namespace oth::cuda {

/// Throws ResourceError unless `status` is success.
void check(cudaError_t status, const char* action);
void check(cublasStatus_t status, const char* action);
void check(cusolverStatus_t status, const char* action);

/// One GPU. Its work goes to the default stream, and that of a second queue to a stream of its own.
class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int ordinal);
  ~CudaBackend() override;

  bool is_gpu() const override { return true; }
  std::string name() const override { return properties_.name; }
  std::string identity() const override { return {properties_.uuid.bytes, sizeof(properties_.uuid.bytes)}; }
  Rates rates() const override;
  std::size_t free_bytes() const override;
  void* allocate(std::size_t bytes) override;
  void release(void* memory) noexcept override;
  void zero(void* memory, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void* result_slot() override { return result_; }
  void* staging(std::size_t bytes) override;
  void synchronize() override;
  void start_timer() override;
  double stop_timer() override;
  std::unique_ptr<Backend> second_queue() const override;

  /// Makes this the calling thread's GPU: the device may have been started on another thread.
  void activate() const;
  cudaStream_t stream() const { return stream_; }
  const cudaDeviceProp& properties() const { return properties_; }
  /// Whether the code in use can start a kernel while the one before it ends.
  bool overlaps_launches() const { return overlaps_launches_; }
  /// Room for the totals of a reduction's blocks.
  void* reduction_scratch(std::size_t bytes);
  /// Lets a kernel ask for more than the usual 48 KiB. Only the first call goes to the driver.
  void allow_all_shared_memory(const void* kernel);
  /// The libraries start on first use, which a solve that needs neither is spared.
  cublasHandle_t cublas();
  cusolverDnHandle_t cusolver();

 private:
  CudaBackend(int ordinal, const cudaDeviceProp& properties, bool overlaps_launches);
  void make_events_and_slot();

  int ordinal_;
  cudaDeviceProp properties_{};
  bool overlaps_launches_ = false;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  void* result_ = nullptr;
  void* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
  void* staging_ = nullptr;
  std::size_t staging_bytes_ = 0;
  std::set<const void*> kernels_with_all_shared_memory_;
  cublasHandle_t cublas_ = nullptr;
  cusolverDnHandle_t cusolver_ = nullptr;
};

inline CudaBackend& activate(const Device& device) {
  auto& backend = static_cast<CudaBackend&>(device.backend());
  backend.activate();
  return backend;
}

/// Every kernel that `launch` starts must call this before it touches memory or returns.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;\n\tgriddepcontrol.wait;" ::: "memory");
#endif
}

struct LaunchShape {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(const CudaBackend& backend, const char* name, void (*kernel)(Parameters...),
            const LaunchShape& shape, const Arguments&... arguments) {
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t configuration{shape.blocks,       shape.threads,
                                         shape.shared_bytes, backend.stream(),
                                         &overlap,           backend.overlaps_launches() ? 1U : 0U};
  check(cudaLaunchKernelEx(&configuration, kernel, arguments...), name);
}

}  // namespace oth::cuda
