#pragma once

#include "metal/lattice.hpp"

namespace oth::model::metal {

/// For an edge that leaves the staircase of a slanted sheet or thin plate near its rim: the surface that
/// gives it the voltage and the flux of the rim's static field, with an open share of up to `most_open`. On
/// lossy metal it has a skin, as that of a face has. Empty for other edges, and where the rim meets another
/// body.
std::optional<Surface> surface_at_slanted_rim(const Lattice& lattice, const Edge& edge, double most_open);

}  // namespace oth::model::metal
