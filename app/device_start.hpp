#pragma once

#include <future>
#include <optional>

#include "app/console.hpp"
#include "session/session.hpp"

namespace oth {

/// The device of the process. A GPU takes some tenths of a second to start, which it does on another thread
/// while the first deck is read and meshed.
class DeviceStart {
 public:
  DeviceStart(const Options& options, int gpu_ordinal);

  /// Waits for it. Throws ResourceError if a GPU was demanded and cannot be had.
  const Device& get(Console& console);
  /// A session for one of these ranks. When it claims the device, a model that does not fit there is refused.
  /// A `partner` works beside another session, and leaves its counts of memory and kernels running.
  std::unique_ptr<Session> session(std::shared_ptr<Model> model, const Ranks& ranks, const Options& options,
                                   Console& console, bool partner = false);

 private:
  bool may_fall_back_;
  std::shared_future<Device> gpu_;
  std::optional<Device> device_;
};

}  // namespace oth
