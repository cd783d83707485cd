#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace oth {

inline constexpr bool built_with_cuda = OTH_WITH_CUDA;

/// Round figures for a kind of processor, to weigh one method against another.
struct Rates {
  double bytes_per_second;
  double flops_per_second;
  double seconds_per_launch;

  double seconds(double bytes, double flops, double launches) const {
    return bytes / bytes_per_second + flops / flops_per_second + launches * seconds_per_launch;
  }
};

/// The CPU's are the same at any thread count, which must not change the choice of method and with it the
/// result. Cards made for graphics are slow in double precision.
inline constexpr Rates cpu_rates{2e10, 8e10, 1e-6};
inline constexpr Rates data_centre_gpu_rates{2.5e12, 3e13, 5e-6};
inline constexpr Rates graphics_card_rates{7e11, 7e11, 5e-6};

/// Memory and clock of one kind of processor. `Device` is the handle that other code uses.
class Backend {
 public:
  static constexpr std::size_t result_bytes = 256;

  virtual ~Backend() = default;

  virtual bool is_gpu() const = 0;
  virtual std::string name() const = 0;
  virtual std::string identity() const = 0;
  virtual Rates rates() const = 0;
  virtual std::size_t free_bytes() const = 0;
  /// Null when the memory is exhausted.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  /// Either side may be host memory, which is then free for use on return.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Device memory for one reduction's result on its way to the host.
  virtual void* result_slot() = 0;
  /// Host memory that copies reach at full speed. It is the same block until a call asks for more.
  virtual void* staging(std::size_t bytes) = 0;
  virtual void synchronize() = 0;
  virtual void start_timer() = 0;
  /// Waits for the work queued since `start_timer`, and returns its duration in seconds.
  virtual double stop_timer() = 0;
  /// The same processor, with work that neither waits for this one's nor holds it up.
  virtual std::unique_ptr<Backend> second_queue() const = 0;
};

std::unique_ptr<Backend> make_host_backend();
std::unique_ptr<Backend> make_cuda_backend(int ordinal);
int count_cuda_devices();

}  // namespace oth
