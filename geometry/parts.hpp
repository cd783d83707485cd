#pragma once

#include <vector>

#include "geometry/shapes.hpp"

namespace oth::geometry {

/// One solid of a model, in its place. A later part overwrites an earlier one.
struct Part {
  SolidPtr solid;
  int body = 0;
  int material = 0;
  /// Unless it is -1, the parts that share this number are the canonical form of one drawn shape.
  int drawing = -1;
};

struct PiercedLayer {
  SolidPtr layer;
  /// They lie within the layer.
  Solids holes;
};

/// Whether a box spans the domain along two axes.
bool spans_as_layer(const Bounds& box, const Bounds& domain);

/// If the shape is such a box less some holes.
std::optional<PiercedLayer> pierced_layer(const Shape& shape, const Transform& transform,
                                          const Bounds& domain);

Solids intersected(const Solids& first, const Solids& second);

/// Whether the later part may change the earlier. A sheet may cut the foil that it lies on.
bool overwrites(const Bounds& later, const Bounds& earlier);

/// Puts the canonical form of their union in place of polygonal parts that touch and are of one kind,
/// wherever no part between them stands in the way. `kinds` are by part. A new part takes the body that it
/// shares most with.
///
/// Returns the pairs of bodies that were joined.
std::vector<std::array<int, 2>> unite_touching(std::vector<Part>& parts, std::vector<int> kinds);

}  // namespace oth::geometry
