#pragma once

#include <vector>

#include "raster/mixture.hpp"

namespace oth::model {

/// A wave that is to leave a uniform grid. Lengths are in cells.
struct LeavingWave {
  /// The square of its wavenumber along the normal.
  Phasor normal_square;
  /// How much its reflection matters.
  double weight = 1;
};

/// Complex widths from the face of the mesh outwards, in cells: of each cell, and of the nodes between them.
struct MatchedLayer {
  std::vector<Phasor> widths;
  std::vector<Phasor> dual_widths;
};

/// A layer before a wall that reflects none of the 2 `cells` - 1 waves that matter most, and little of others
/// near them. The widths are the terms of a continued fraction that interpolates the grid's own impedance.
/// Rounding spoils it beyond about ten cells.
MatchedLayer match_layer(const std::vector<LeavingWave>& waves, int cells);

}  // namespace oth::model
