#pragma once

#include "geometry/solid.hpp"
#include "mesh/mesh.hpp"

namespace oth::model {

using geometry::Cover;
using geometry::Solid;

/// A part on the mesh. Its bounds may differ from the solid's: they clip it, and move its flat ends.
struct Piece {
  /// Null for a box.
  const Solid* solid = nullptr;
  /// Of a periodic image.
  Vec3 offset{};
  Bounds bounds;
  int body = 0;
  int substance = 0;
  /// Index into Scene::parts.
  int part = 0;

  /// The point of the solid that stands for a point within the bounds.
  Vec3 on_solid(Vec3 point) const {
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] -= offset[axis];
      if (solid->has_flat_ends(axis))
        point[axis] = std::clamp(point[axis], solid->bounds().low[axis], solid->bounds().high[axis]);
    }
    return point;
  }

  bool contains(const Vec3& point) const {
    return bounds.contains(point) && (!solid || solid->contains(on_solid(point)));
  }

  /// Never `cut` for a box that is a point.
  Cover cover(const Bounds& box) const {
    if (box.low == box.high) return contains(box.low) ? Cover::inside : Cover::outside;
    const Bounds common = bounds.clipped(box);
    if (common.empty()) return Cover::outside;
    const Cover curved = solid ? solid->cover({on_solid(common.low), on_solid(common.high)}) : Cover::inside;
    return curved == Cover::inside && !bounds.contains(box) ? Cover::cut : curved;
  }
};

}  // namespace oth::model
