#pragma once

#include "app/device_start.hpp"
#include "cluster/plan.hpp"
#include "cluster/world.hpp"

namespace oth::mpi {

/// What this rank has of its node. Making it is collective, and a failure is thrown on every rank.
class Machine {
 public:
  Machine(const World& world, const Options& options, Console& console);

  DeviceStart& device() { return device_; }
  const Resources& resources() const { return resources_; }
  bool messages_reach_gpu() const { return gpu_for_messages_.has_value(); }
  /// For every thread that calls MPI. Under UCX any of them may move on another's message between GPUs, and
  /// needs the GPU's context for that.
  void prepare_thread() const;
  /// One line about all the ranks.
  std::string summary() const;

 private:
  void share_device(const World& world, Console& console);

  DeviceStart device_;
  Resources resources_;
  std::optional<Device> gpu_for_messages_;
};

/// "rank 3 on node17".
std::string rank_name(int rank);

}  // namespace oth::mpi
