#pragma once

#include "operators/layered_kernels.hpp"
#include "operators/slabs.hpp"

namespace oth {

/// Joins the sweeps that several slabs make along one column of planes. What leaves a slab is linear in what
/// enters it, so a short chain over the ranks gives every slab its inflow. Each rank follows the chains of a
/// share of the modes, and so its traffic does not grow with their number.
class SlabJoins {
 public:
  SlabJoins(const Device& device, Index modes);

  /// One for each mode, in device memory.
  kernels::Carries* carries() { return carries_.data(); }

  /// Collective, once. `carries` holds what leaves the slab if 1 enters from below and there is no source.
  void learn_links();
  /// Collective. `carries` holds what the source sends out of the slab, and then what enters it.
  void join();

 private:
  enum class Way { to_chains, to_slabs };
  void transpose(Buffer<kernels::Carries>& chains, Way way);

  Device device_;
  Shares modes_;
  Index own_modes_;
  Buffer<kernels::Carries> carries_;
  /// For this rank's modes, as [rank][mode].
  Buffer<kernels::Carries> links_;
  Buffer<kernels::Carries> chains_;
};

}  // namespace oth
