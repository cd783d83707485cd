#pragma once

#include <optional>

#include "mesh/mesh.hpp"

// A PML in the near field of a small antenna turns some of the stored power into real power, which may be
// many times what the antenna radiates.
namespace oth::model {

/// Where a small antenna's mesh ends too near, makes the first cells of the PML plain ones that grow
/// outwards, so that the absorbing cells lie far enough away.
void move_pml_away(const deck::Description& deck, const Mesh& mesh, double hz, Grid& grid);

/// In wavelengths: the distance of the PML from the lumped ports, feeds and point currents, if it stays too
/// near for all that.
std::optional<double> too_near_pml(const deck::Description& deck, const Mesh& mesh, double hz);

}  // namespace oth::model
