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

/// Plane waves in layers, as functions of the position along `axis` within a surface.
struct WaveProfiles {
  int axis = 2;
  /// Those of the surface along the axis.
  int first_node = 0;
  int nodes = 0;
  /// Four rows for each wave: H and E of its TE polarisation, then of its TM. A row has the nodes and then
  /// the cells, each with the components that the grid has there.
  std::vector<Complex> values;

  int row_length() const { return 2 * nodes - 1; }
  int node_place(int node) const { return node - first_node; }
  int cell_place(int cell) const { return nodes + cell - first_node; }
};

/// The same with a profile in place of the phase along its axis, by polarisation. The electric current is
/// weighted by the profile of E, and the magnetic by that of H. `waves` names the wave of each wavevector.
std::vector<std::array<CurrentIntegrals, 2>> radiation_integrals(const Solution& solution,
                                                                 const Surface& surface,
                                                                 const std::vector<deck::Vec3>& wavevectors,
                                                                 const std::vector<int>& waves,
                                                                 const WaveProfiles& profiles);

}  // namespace oth::analysis
