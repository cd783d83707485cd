#pragma once

#include <future>
#include <optional>

#include "app/console.hpp"
#include "blas/device.hpp"

namespace oth {

/// The device of the process. A GPU takes some tenths of a second to start, which it does on another thread
/// while the first deck is read and meshed.
class DeviceStart {
 public:
  DeviceStart(const Options& options, int gpu_ordinal);

  /// Waits for it. Throws ResourceError if a GPU was demanded and cannot be had.
  const Device& get(Console& console);

 private:
  bool may_fall_back_;
  std::shared_future<Device> gpu_;
  std::optional<Device> device_;
};

}  // namespace oth
