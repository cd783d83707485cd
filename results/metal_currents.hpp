#pragma once

#include "results/solution.hpp"

namespace oth::analysis {

/// On the bodies, and not on the walls of the mesh. Collective.
MetalCurrents metal_currents(const Solution& solution);

}  // namespace oth::analysis
