#pragma once

#include <optional>

#include "raster/layer_stack.hpp"
#include "raster/mixture.hpp"

namespace oth::model {

using Phasor3 = std::array<Phasor, 3>;

/// The spherical unit vectors of a direction in degrees. Multiples of 90 give exact zeros.
struct Spherical {
  Vec3 radial;
  Vec3 theta;
  Vec3 phi;
};
Spherical spherical(double theta, double phi);

/// The unit E of a wave that comes from a frame's direction.
Phasor3 polarisation_of(deck::PlaneWave::Polarization kind, double theta_sign, const Spherical& frame);

/// A plane wave and the layers that it falls on, for all frequencies. Its solution in the layers is the
/// incident field, and all else in the model scatters it.
struct Illumination : LayerStack {
  /// Towards where it comes from.
  Vec3 from{};
  Phasor3 polarisation{};
  /// Where its phase is zero.
  Vec3 origin{};

  /// The end of the axis through which the wave enters.
  int entry = 1;
  /// The node of the wall or metal layer that stops the wave.
  std::optional<int> floor;
  bool magnetic_floor = false;

  /// Whether the two other axes are periodic and the wave crosses the cell.
  bool periodic_cell = false;
  /// Solve the layers on the grid, not exactly. Then what a periodic structure reflects, transmits and
  /// absorbs adds up to one however coarse the mesh is.
  bool on_grid = false;
  /// From the lowest to the highest face of any body along `axis`.
  std::array<double, 2> occupied{};
  /// The walls that the wave satisfies by itself, and so are planes of symmetry.
  std::array<std::array<bool, 2>, 3> mirrors{};

  bool uniform() const { return interfaces.empty() && !floor; }
};

/// Throws DeckError if the walls or the layers do not suit the wave.
Illumination plan_illumination(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                               bool has_elements, Messages& messages);

}  // namespace oth::model
