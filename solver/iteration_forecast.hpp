#pragma once

#include "reduced/structure.hpp"

// How many iterations a form of the reduced solve is likely to take for a factor of ten in the residual.
// These are rough: they need only tell a few tens from some thousands. The selector corrects a wrong guess,
// and a sweep remembers the true count.

namespace oth {

/// Of a direct solve.
inline constexpr double one_step_iterations = 0.2;

/// With the local term on the dielectric and magnetic bodies.
double dielectric_iterations(const Structure& structure);
/// With the local term on everything, but for the wires.
double local_iterations(const Structure& structure);
/// With the conductors solved directly, and the dielectrics left to the local term.
double split_iterations(const Structure& structure);
/// With the slab term on everything, and one to three cells of padding.
double slab_iterations(const Structure& structure, int padding);
/// With the slab term on the metal alone.
double sheet_slab_iterations(const Structure& structure, int padding);
/// What factors add for a factor of e between their frequency and this one.
double staleness(const Structure& structure);

}  // namespace oth
