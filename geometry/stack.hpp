#pragma once

#include "geometry/polygon.hpp"

// The canonical form of solids that are polygons drawn out along one axis. It depends only on their points:
// each connected outline is drawn out as far as it stays inside, and one with only square corners is covered
// by the largest boxes that fit. So the solids overlap, and each of their faces shows somewhere.
namespace oth::geometry {

/// The region is as `combined` leaves it.
Solids canonical_solids(const Extrusion& extrusion);

/// Nothing if they have no axis in common, or if the work would grow much faster than their number. The
/// `first` are all volumes, or all sheets in one plane.
std::optional<Solids> combined_exactly(const Solids& first, const Solids& second, Operation operation);

}  // namespace oth::geometry
