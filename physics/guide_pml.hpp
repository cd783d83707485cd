#pragma once

#include "physics/problem.hpp"

// A graded PML only turns the phase of a mode that is cut off, and may send it back with a gain. It also
// reflects one that is barely above its cut-off. A closed guide has such modes at every frequency.
namespace oth::model {

/// Whether a closed guide this wide has modes near their cut-off. In a narrower one they die away at once.
inline bool has_lasting_modes(double width, double wavenumber) { return width * wavenumber >= 1.5; }

/// Where a closed guide runs into a PML of the default profile, gives its cells the complex widths that
/// absorb the guide's modes, whether they travel or decay. The problem needs only its media and its ports'
/// waves.
void fit_pml_to_guides(const Problem& problem, Grid& grid);

}  // namespace oth::model
