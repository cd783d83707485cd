#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "geometry/bounds.hpp"

namespace oth::geometry {

enum class Cover { outside, cut, inside };

/// Where a segment passes through a surface.
struct Crossing {
  /// From 0 at the segment's start to 1 at its end.
  double at = 0;
  /// Outward and of unit length. Zero where a span stops only because the segment does.
  Vec3 normal{};
};

/// A stretch of a segment that lies in a solid. It has no length where the segment pierces a sheet.
struct Span {
  Crossing enter{0};
  Crossing leave{1};
};

/// Rising, and apart from each other.
using Spans = std::vector<Span>;

/// The two parallel planes between which a solid has the same outline at every height. They coincide for a
/// sheet.
struct Plate {
  /// Of unit length, with its largest component positive.
  Vec3 normal{};
  /// Of the two planes, along the normal.
  Interval heights{};

  double thickness() const { return heights[1] - heights[0]; }
};

/// Of a wire, a helix or a round rod.
struct CentreLine {
  /// Two or more, with straight runs between them.
  std::vector<Vec3> points;
  /// At the first point and at the last. They differ only for a cone, and are zero for a bare wire.
  std::array<double, 2> radii{};
  /// It was drawn as a wire, and so is not meant to be resolved by cells.
  bool wire = false;
};

/// A piece of a solid's surface, or of a sheet's edge.
struct Patch {
  enum class Form {
    plane,
    /// Curved one way, and both ways. There is one patch for each direction in which it has a diameter.
    rod,
    ball,
    /// The narrow end of a taper.
    tip,
    /// A curved wall that is thin beside its diameter.
    shell,
    /// Many small planes that stand for any surface.
    facets,
    /// Planes at every multiple of `width` from the start of `extent`.
    steps
  };

  Form form = Form::plane;
  Bounds extent;
  /// A point on it, and the outward normal there.
  Vec3 at{};
  Vec3 normal{};
  /// Of the solid behind it: the local thickness, or the diameter.
  double width = 0;
};

struct Extrusion;

/// A closed set of points: a volume, a sheet in any plane, or a line. It never changes, so threads may share
/// it. A point within rounding of a tilted sheet lies in it.
class Solid {
 public:
  virtual ~Solid() = default;

  /// Tight, except where a curved body has been cut. Flat across a sheet that is square to an axis.
  const Bounds& bounds() const { return bounds_; }

  virtual bool contains(const Vec3& point) const = 0;
  /// `cut` is always a safe answer. A box that is flat in the plane of a sheet can be `inside` it.
  virtual Cover cover(const Bounds& box) const = 0;
  /// Of the segment between two finite points. One that runs in the plane of a sheet crosses its edges, with
  /// normals in that plane.
  virtual Spans spans(const Vec3& from, const Vec3& to) const = 0;
  virtual std::vector<Patch> patches() const = 0;

  /// Of a box, across its thinnest side. Sheets always have one.
  virtual std::optional<Plate> plate() const { return {}; }
  virtual std::optional<CentreLine> centre_line() const { return {}; }
  /// Of a solid that is `polygonal`, along an axis on which it does not vary.
  virtual Extrusion extrusion(int axis) const;
  /// The greatest dot product of one of its points with a direction, or more.
  virtual double reach(const Vec3& direction) const;
  /// Points all over its surface.
  virtual std::vector<Vec3> surface_samples() const;
  /// Sets `marks[i]` to `mark` where the point (xs[i], y, z) is inside. The xs rise.
  virtual void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const;

  /// False if, within its bounds, `contains` does not depend on this coordinate.
  bool varies_along(int axis) const { return varies_[axis]; }
  bool fills_bounds() const { return !varies_[0] && !varies_[1] && !varies_[2]; }
  /// Whether it ends in flat faces on both bounding planes across the axis.
  bool has_flat_ends(int axis) const { return flat_ends_[axis] || !varies_[axis]; }
  bool has_flat_ends() const { return has_flat_ends(0) || has_flat_ends(1) || has_flat_ends(2); }
  /// Whether it is a polygon drawn out along an axis.
  bool polygonal() const { return polygonal_; }
  /// Whether it may have walls, at any angle, that are far thinner than its bounds.
  bool intricate() const { return intricate_; }
  /// The material of a solid that brings its own, or -1.
  int label() const { return label_; }
  bool is_sheet() const {
    const std::optional<Plate> planes = plate();
    return planes && planes->thickness() == 0;
  }

  /// From a point on a surface, along a unit direction: how far this solid goes on, and how far away it
  /// begins. Infinite if that is beyond `farthest`, or at a surface that does not face the point.
  double width_from(const Vec3& point, const Vec3& direction, double farthest) const;
  double gap_from(const Vec3& point, const Vec3& direction, double farthest) const;

 protected:
  Bounds bounds_;
  std::array<bool, 3> varies_{true, true, true};
  std::array<bool, 3> flat_ends_{};
  bool polygonal_ = false;
  bool intricate_ = false;
  int label_ = -1;
};

using SolidPtr = std::shared_ptr<const Solid>;
/// They may overlap, and stand for their union.
using Solids = std::vector<SolidPtr>;

/// Two surfaces face each other if the cosine between their normals is below this.
inline constexpr double facing_cosine = -0.9;

/// A point of a plane patch, square to an axis, with `own` just behind it and neither that nor any of the
/// `others` just before it.
std::optional<Vec3> exposed_point(const Patch& patch, const Solid& own, std::span<const Solid* const> others);

}  // namespace oth::geometry
