#pragma once

#include "results/solution.hpp"
#include "results/surface.hpp"

namespace oth::analysis {

/// The integrals of the electric current n x H and the magnetic current E x n, times exp(j k . x).
struct CurrentIntegrals {
  Phasor3 electric;
  Phasor3 magnetic;
};

/// Over the open sides of a surface, for each wavevector, without a plane wave's incident field.
///
/// The phase factors separate. One matrix product transforms a side along its rows for every distinct
/// wavenumber, and only the sum along the columns is left for each direction.
std::vector<CurrentIntegrals> radiation_integrals(const Solution& solution, const Surface& surface,
                                                  const std::vector<deck::Vec3>& wavevectors);

}  // namespace oth::analysis
