#include "app/device_start.hpp"

#include "blas/errors.hpp"

namespace oth {

DeviceStart::DeviceStart(const Options& options, int gpu_ordinal)
    : may_fall_back_(options.processor == Options::Processor::automatic) {
  if (!options.needs_device() || options.processor == Options::Processor::cpu) return;
  gpu_ = std::async(std::launch::async, [gpu_ordinal] {
    const TraceRange range("start the GPU");
    return Device::gpu(gpu_ordinal);
  });
}

const Device& DeviceStart::get(Console& console) {
  if (device_) return *device_;
  if (!gpu_.valid()) return device_.emplace(Device::cpu());
  try {
    return device_.emplace(gpu_.get());
  } catch (const ResourceError& error) {
    if (!may_fall_back_) {
      throw ResourceError(std::string("the GPU cannot be used: ") + error.what() +
                          ". -cpu solves without one");
    }
    console.notice(std::string("solving on the CPU, as no GPU is usable: ") + error.what());
    return device_.emplace(Device::cpu());
  }
}

}  // namespace oth
