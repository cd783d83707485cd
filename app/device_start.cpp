#include "app/device_start.hpp"

#include "app/forecast.hpp"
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

std::unique_ptr<Session> DeviceStart::session(std::shared_ptr<Model> model, const Ranks& ranks,
                                              const Options& options, Console& console, bool partner) {
  const auto claim = [this, &own = *model, slabs = ranks.count(), &options, &console, partner] {
    const Device& device = get(console);
    require_memory(own, options, slabs, device);
    if (partner) return device;
    device.reset_peak();
    device.set_profiling(options.verbose);
    device.take_profile();
    return device;
  };
  const SolverOptions solver = solver_options(model->description().solver, options.mode);
  return std::make_unique<Session>(std::move(model), claim, solver, ranks);
}

}  // namespace oth
