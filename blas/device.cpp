#include "blas/device.hpp"

#include <omp.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "blas/errors.hpp"
#include "blas/spare_blocks.hpp"

namespace oth {

namespace {

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

/// The bytes of a device and of those that it has lent.
struct Tally {
  std::atomic<std::size_t> allocated = 0;
  std::atomic<std::size_t> peak = 0;

  void add(std::size_t bytes) {
    const std::size_t now = allocated += bytes;
    for (std::size_t most = peak; most < now && !peak.compare_exchange_weak(most, now);) {
    }
  }
};

}  // namespace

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
  std::size_t limit = no_limit;
  std::shared_ptr<Tally> tally = std::make_shared<Tally>();
  std::size_t limit_while_lending = no_limit;
  std::shared_ptr<State> lender;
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

Device Device::lend(double share) const {
  const std::size_t free = free_bytes();
  const auto lent = static_cast<std::size_t>(share * static_cast<double>(free));
  Device other(backend().second_queue());
  other.state_->limit = lent;
  other.state_->roomy_bytes = std::min(other.state_->roomy_bytes, lent);
  other.state_->tally = state_->tally;
  other.state_->lender = state_;
  state_->limit_while_lending = state_->allocated + free - lent;
  return other;
}

void Device::end_loan() const noexcept {
  if (!state_->lender) return;
  state_->spare.keep_none();
  std::exchange(state_->lender, nullptr)->limit_while_lending = no_limit;
}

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
  state_->tally->add(bytes);
  return memory;
}

void Device::release(void* memory, std::size_t bytes) const noexcept {
  if (memory != nullptr) state_->spare.put(memory, bytes);
  state_->allocated -= bytes;
  state_->tally->allocated -= bytes;
}

std::size_t Device::free_bytes() const {
  const std::size_t limit = std::min(state_->limit, state_->limit_while_lending);
  return std::min(backend().free_bytes() + state_->spare.bytes(), limit - std::min(limit, state_->allocated));
}

void Device::limit_memory(std::size_t bytes) const { state_->limit = bytes; }

std::size_t Device::peak_bytes() const { return state_->tally->peak; }
void Device::reset_peak() const {
  state_->peak = state_->allocated;
  state_->tally->peak = state_->tally->allocated.load();
}

void Device::set_profiling(bool enabled) const { state_->profiling = enabled; }
bool Device::is_profiling() const { return state_->profiling; }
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
