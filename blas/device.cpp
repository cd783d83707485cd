#include "blas/device.hpp"

#include <omp.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "blas/errors.hpp"
#include "blas/spare_blocks.hpp"

namespace oth {

struct Device::State {
  explicit State(std::unique_ptr<Backend> own)
      : backend(std::move(own)),
        roomy_bytes(backend->is_gpu() ? backend->free_bytes() / 4 * 3 : 0),
        spare(*backend, roomy_bytes / 8) {}

  std::unique_ptr<Backend> backend;
  /// Spare blocks never take the total past this, so libraries that allocate for themselves find room.
  std::size_t roomy_bytes;
  SpareBlocks spare;
  std::size_t allocated = 0;
  std::size_t peak = 0;
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  bool profiling = false;
  KernelProfile profile;
};

Device::Device(std::unique_ptr<Backend> backend) : state_(std::make_shared<State>(std::move(backend))) {}

Device Device::cpu() { return Device(make_host_backend()); }

Device Device::gpu([[maybe_unused]] int ordinal) {
  if constexpr (built_with_cuda) {
    return Device(make_cuda_backend(ordinal));
  } else {
    throw ResourceError("this program was built without CUDA (nvcc was not found or was switched off)");
  }
}

int Device::gpu_count() {
  if constexpr (built_with_cuda) return count_cuda_devices();
  return 0;
}

Backend& Device::backend() const { return *state_->backend; }

Device Device::among(Ranks ranks) const {
  Device handle = *this;
  handle.ranks_ = std::move(ranks);
  return handle;
}

void Device::sum_over_ranks(void* values, int count) const {
  const TraceRange range("sum over ranks");
  const std::size_t bytes = count * sizeof(double);
  std::vector<double> host(count);
  backend().copy(host.data(), values, bytes);
  ranks_.sum(std::span(host));
  backend().copy(values, host.data(), bytes);
}

void* Device::allocate(std::size_t bytes) const {
  if (bytes == 0) return nullptr;
  void* memory = state_->spare.take(bytes);
  if (memory == nullptr) {
    // Forecasts of memory do not count spare blocks, so they may add only a twentieth to the peak.
    const std::size_t needed = state_->allocated + bytes;
    const std::size_t most = std::min(state_->roomy_bytes, std::max(state_->peak, needed) / 20 * 21);
    state_->spare.shrink_to(most - std::min(most, needed));
    memory = backend().allocate(bytes);
  }
  if (memory == nullptr && state_->spare.bytes() > 0) {
    state_->spare.shrink_to(0);
    memory = backend().allocate(bytes);
  }
  if (memory == nullptr) {
    throw OutOfMemory(fmt::format("out of memory on {}: {} more bytes are needed and {} are free", name(),
                                  bytes, free_bytes()));
  }
  state_->allocated += bytes;
  state_->peak = std::max(state_->peak, state_->allocated);
  return memory;
}

void Device::release(void* memory, std::size_t bytes) const noexcept {
  if (memory != nullptr) state_->spare.put(memory, bytes);
  state_->allocated -= bytes;
}

std::size_t Device::free_bytes() const {
  return std::min(backend().free_bytes() + state_->spare.bytes(),
                  state_->limit - std::min(state_->limit, state_->allocated));
}

void Device::limit_memory(std::size_t bytes) const { state_->limit = bytes; }

std::size_t Device::peak_bytes() const { return state_->peak; }
void Device::reset_peak() const { state_->peak = state_->allocated; }

void Device::set_profiling(bool enabled) const { state_->profiling = enabled; }
KernelProfile Device::take_profile() const { return std::exchange(state_->profile, {}); }

bool Device::begin_timing() const {
  if (state_->profiling) backend().start_timer();
  return state_->profiling;
}

void Device::end_timing(const char* name, double bytes, double flops) const {
  const double seconds = backend().stop_timer();
  KernelTotals& totals = state_->profile[name];
  ++totals.calls;
  totals.seconds += seconds;
  totals.bytes += bytes;
  totals.flops += flops;
}

int cpu_threads() { return omp_get_max_threads(); }
void set_cpu_threads(int count) { omp_set_num_threads(count); }

}  // namespace oth
