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

  /// Whether it is a volume whose walls may pass between the centres of the cells.
  bool has_thin_walls() const { return solid && solid->intricate() && bounds.flat_axes() == 0; }

  /// The stretches inside it of a line along the axis, without those that only graze a curved face.
  std::vector<deck::Interval> walls_along(int axis, Vec3 through) const {
    constexpr double grazing_cosine = 0.1;
    Vec3 from = through = on_solid(through);
    const double start = from[axis] = solid->bounds().low[axis],
                 end = through[axis] = solid->bounds().high[axis];
    std::vector<deck::Interval> walls;
    for (const auto& [enter, leave] : solid->spans(from, through)) {
      if (geometry::dot(enter.normal, leave.normal) < grazing_cosine)
        walls.push_back(
            {std::lerp(start, end, enter.at) + offset[axis], std::lerp(start, end, leave.at) + offset[axis]});
    }
    return walls;
  }
};

}  // namespace oth::model
