#pragma once

#include "geometry/polygon.hpp"

namespace oth::geometry {

/// All rectangles in the region that no other holds, at z = 0. Nothing if a side slants, or if they are many
/// more than its corners.
std::optional<std::vector<Bounds>> largest_rectangles(const Region& region);

/// Without each box that stouter ones cover. Its sides need not face each other, so its width means nothing.
std::vector<Bounds> without_slivers(std::vector<Bounds> boxes);

}  // namespace oth::geometry
