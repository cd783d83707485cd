#pragma once

#include <memory>
#include <span>

#include "mesh/mesh.hpp"

namespace oth::model {

enum class Cover { outside, cut, inside };

/// The surfaces of a shape that are not planes of its bounding box. Clipping to that box adds the rest,
/// so one solid serves every copy of a body, wherever its flat faces are snapped.
class Solid {
 public:
  virtual ~Solid() = default;

  virtual bool contains(const Vec3& point) const = 0;
  /// `cut` is always a safe answer.
  virtual Cover cover(const Bounds& box) const = 0;
  /// False if `contains` does not depend on this coordinate.
  virtual bool varies_along(int /*axis*/) const { return true; }
  /// Sets `marks[i]` to `mark` where the point (xs[i], y, z) is inside. The xs rise.
  virtual void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const;

  // Of imported surfaces, whose parts may be thinner than any cell.
  /// The stretches inside it of a line along the axis, without those that only graze a curved face.
  virtual std::vector<deck::Interval> walls_along(int /*axis*/, const Vec3& /*through*/) const { return {}; }
  virtual std::vector<Vec3> surface_samples() const { return {}; }
};

/// A shape as the rasteriser takes it.
struct Outline {
  /// Null for a box.
  std::unique_ptr<Solid> solid;
  Bounds bounds;
  /// Where the bounds are faces of the shape, and so may be snapped.
  std::array<bool, 3> flat_faces{};
};

/// Curved and slanted surfaces are moved outwards by the factor 1 + `slack`. A wire has bounds only,
/// and so have voxels, whose solids are their `voxel_parts`.
Outline outline_of(const deck::Shape& shape, double slack);

/// One copy of a body.
struct Piece {
  const Solid* solid = nullptr;
  Vec3 offset{};
  Bounds bounds;
  int body = 0;
  int substance = 0;

  bool contains(const Vec3& point) const {
    return bounds.contains(point) &&
           (!solid || solid->contains({point[0] - offset[0], point[1] - offset[1], point[2] - offset[2]}));
  }
  /// Never `cut` for a box that is a point.
  Cover cover(const Bounds& box) const;
};

}  // namespace oth::model
