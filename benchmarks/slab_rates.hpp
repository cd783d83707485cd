#pragma once

#include "operators/materials.hpp"

namespace oth::benchmarks {

/// Of the slab term over a whole structure, each the median of three.
struct SlabRates {
  Point3 cells;
  /// What elimination takes with the symmetry, and what it would take without.
  double flops;
  double unsymmetric_flops;
  double factor_seconds;
  double factor_bytes;
  /// For one vector, which reads the factors twice.
  double apply_seconds;
  /// Of a copy within the device, reading and writing counted.
  double copy_bytes_per_second;
};

SlabRates slab_rates(const Device& device, const System& system);

}  // namespace oth::benchmarks
