#pragma once

#include <vector>

#include "geometry/solid.hpp"

namespace oth::geometry {

/// One solid of a model, in its place. A later part overwrites an earlier one.
struct Part {
  SolidPtr solid;
  int body = 0;
  int material = 0;
  /// Unless it is -1, the parts that share this number are the canonical form of one drawn shape.
  int drawing = -1;
};

/// Puts the canonical form of their union in place of polygonal parts that touch and are of one kind,
/// wherever no part between them stands in the way. `kinds` are by part. A new part takes the body that it
/// shares most with.
///
/// Returns the pairs of bodies that were joined.
std::vector<std::array<int, 2>> unite_touching(std::vector<Part>& parts, const std::vector<int>& kinds);

}  // namespace oth::geometry
