#pragma once

#include <vector>

#include "operators/layers.hpp"

// To a mode with the transverse wavenumber kt, the cells beyond a plane are a ladder network: each cell is a
// series impedance and each node a shunt admittance. A few cells of complex widths can have nearly the
// admittance of many, for all kt at once.

namespace oth {

/// A cell of a ladder, and the node at its far side.
struct Rung {
  Complex width;
  Complex dual_width;
  Layer cell;
  Layer node;
};

/// From the plane outwards.
struct Ladder {
  std::vector<Rung> rungs;
  /// Whether the last node is metal.
  bool shorted = true;
};

/// The modes that matter to a structure.
struct Spectrum {
  /// In vacuum.
  double wavenumber;
  /// The size of the structure, and the largest kt that its cells can carry.
  double size;
  double largest;
};

/// A shorted ladder of `cells` cells that reflects least against the true one. The dual width of the plane
/// itself is kept, so that the edges in it keep their scale.
Ladder fit_ladder(const Ladder& exterior, int cells, const Spectrum& spectrum);

}  // namespace oth
