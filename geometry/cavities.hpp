#pragma once

#include <optional>

#include "geometry/shapes.hpp"

namespace oth::geometry {

/// Some exporters turn every shell outwards, that of a cavity too. This reverses each shell of an oriented
/// surface that lies inside another, more than `gap` from it, and turns as that one does.
///
/// Two such shells that meet may be cavities or solids. Then it stops, and returns a corner of one.
std::optional<Vec3> turn_cavities_inwards(Surface& surface, double gap);

}  // namespace oth::geometry
