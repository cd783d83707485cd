#pragma once

#include "mesh/rod.hpp"

namespace oth::model::wires {

/// By the end of one rod and the end of another: a mean over both rods, weighted by the two linear functions
/// that are 1 at those ends.
using EndPairs = std::array<std::array<double, 2>, 2>;

/// The short-range part of the static Green function between the surfaces of two rods: 1 / (4 pi R), less the
/// smooth erf(R / (2 range)) / (4 pi R).
EndPairs short_range_potential(const Rod& a, const Rod& b, double range);

}  // namespace oth::model::wires
