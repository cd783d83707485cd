#pragma once

#include "operators/materials.hpp"
#include "solver/options.hpp"

namespace oth {

/// One rank's device memory for a solve, the field and the material ids included.
struct MemoryNeed {
  /// Below this the solve cannot run with these options.
  std::size_t least = 0;
  /// With this much the fast solver runs however much of the grid the bodies fill. Metal that it solves
  /// directly, if there is room, comes on top.
  std::size_t ample = 0;
};

/// From the size of the whole grid alone.
MemoryNeed memory_need(const FieldLayout& whole, bool magnetic, const SolverOptions& options, int slabs = 1);

/// The peak of the method that a solve would start with, on a data-centre GPU of 80 GB and in this
/// host's free memory.
struct ExpectedMemory {
  std::size_t on_gpu = 0;
  std::size_t on_cpu = 0;
  /// On the GPU. The library's own memory is not in the figure.
  bool starts_cusolver = false;
};

/// It needs no device, and on the host up to 54 bytes for each cell of the box round the bodies.
ExpectedMemory expected_memory(const System& system, const SolverOptions& options, int slabs = 1,
                               const SweepSize& sweep = {});

/// Whether a solve on one rank with so many bytes free would start with the slab term. It needs no device
/// either.
bool prefers_slab_term(const System& system, const SolverOptions& options, const SweepSize& sweep,
                       bool on_gpu, double free_bytes);

}  // namespace oth
