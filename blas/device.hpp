#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "blas/backend.hpp"
#include "blas/profile.hpp"
#include "blas/ranks.hpp"

namespace oth {

/// Where vectors live and kernels run: the CPU's threads or one GPU. Copies are handles to the same device.
/// Work is queued in order, from one thread at a time.
class Device {
 public:
  static Device cpu();
  /// Starts the GPU, which takes some tenths of a second. Throws ResourceError with the reason if it cannot.
  static Device gpu(int ordinal = 0);
  /// Those that this process can see; 0 without a driver.
  static int gpu_count();

  bool is_gpu() const { return backend().is_gpu(); }
  std::string name() const { return backend().name(); }
  /// Bytes that tell one GPU from all others, whatever its ordinal. Empty for the CPU.
  std::string identity() const { return backend().identity(); }
  Rates rates() const { return backend().rates(); }
  Backend& backend() const;
  void synchronize() const { backend().synchronize(); }
  friend bool operator==(const Device& a, const Device& b) { return a.state_ == b.state_; }

  /// Another device on the same processor, for another thread. Until its `end_loan` it has this share of the
  /// free memory, and this one the rest, so the plans of neither depend on how far the other has come.
  Device lend(double share) const;
  /// On the lender's thread. Does nothing to a device that was not lent.
  void end_loan() const noexcept;

  /// A handle whose reductions are collective, and add up over these ranks. Buffers keep their handle.
  Device among(Ranks ranks) const;
  Device alone() const { return among({}); }
  const Ranks& ranks() const { return ranks_; }
  /// Collective. Adds up over the ranks some doubles in device memory.
  void sum_over_ranks(void* values, int count) const;

  /// Throws OutOfMemory, naming the bytes needed and free.
  void* allocate(std::size_t bytes) const;
  void release(void* memory, std::size_t bytes) const noexcept;
  std::size_t free_bytes() const;
  /// For a device that other processes plan with too: `free_bytes` then counts only this share of it.
  void limit_memory(std::size_t bytes) const;
  /// The most that was allocated at one time since the start or `reset_peak`, with what it lent.
  std::size_t peak_bytes() const;
  void reset_peak() const;

  /// While profiling, every kernel is timed and waited for.
  void set_profiling(bool enabled) const;
  bool is_profiling() const;
  KernelProfile take_profile() const;

  /// Runs `launch`, and books it in the profile if one is kept.
  template <class Launch>
  void run(const char* name, double bytes, double flops, const Launch& launch) const {
    const bool timed = begin_timing();
    launch();
    if (timed) end_timing(name, bytes, flops);
  }

 private:
  struct State;
  explicit Device(std::unique_ptr<Backend> backend);
  bool begin_timing() const;
  void end_timing(const char* name, double bytes, double flops) const;

  std::shared_ptr<State> state_;
  Ranks ranks_;
};

/// Threads for CPU kernels and host set-up. The default is those granted to the process.
int cpu_threads();
void set_cpu_threads(int count);

}  // namespace oth
