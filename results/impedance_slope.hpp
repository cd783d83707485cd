#pragma once

#include "results/solution.hpp"

namespace oth::analysis {

/// The derivative by frequency, in ohms per hertz, of the impedance that a driven lumped port or a lone feed
/// sees. By reciprocity it needs the solved field `u` and two products, and no further solve. Empty for other
/// sources, and for models with wave ports. Collective.
std::optional<Phasor> impedance_slope(const Solution& solution, int source, const Vector& u,
                                      const std::vector<Terminal>& terminals);

}  // namespace oth::analysis
