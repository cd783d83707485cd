#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "geometry/bounds.hpp"

namespace oth::geometry {

/// Turns or mirrors, and then moves. Quarter turns are exact.
struct Transform {
  std::array<Vec3, 3> rows{unit_vector(0), unit_vector(1), unit_vector(2)};
  Vec3 shift{};

  /// Takes the origin to a point, and z along a unit direction. Along an axis, x goes to the next axis.
  static Transform onto(const Vec3& origin, const Vec3& direction);

  /// Of a direction.
  Vec3 turned(const Vec3& v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
  Vec3 turned_back(const Vec3& v) const { return v[0] * rows[0] + v[1] * rows[1] + v[2] * rows[2]; }
  /// Drops the last digits of a sum, so that 0.1 moved by 0.2 is 0.3.
  Vec3 operator()(const Vec3& point) const;
  /// Round the image, which is a box again if the transform is `square`.
  Bounds operator()(const Bounds& box) const;
  Transform after(const Transform& first) const;

  /// The axis that this one is turned onto, or -1.
  int image_of(int axis) const { return axis_of(turned(unit_vector(axis))); }
  bool square() const { return image_of(0) >= 0 && image_of(1) >= 0; }
  bool operator==(const Transform&) const = default;
};

/// Anticlockwise, seen from the tip of the axis.
struct Rotation {
  /// Not zero.
  Vec3 axis{0, 0, 1};
  double angle = 0;
  Vec3 about{};
  bool operator==(const Rotation&) const = default;
};

/// In the plane across the axis at that position.
struct Mirror {
  int axis = 0;
  double position = 0;
  bool operator==(const Mirror&) const = default;
};

/// The vector is a move.
using Motion = std::variant<Vec3, Rotation, Mirror>;

/// A lattice, in which copy (i, j, k), counted from 0, is moved by (i step[0], j step[1], k step[2]). Or a
/// series of count[0] copies, of which copy i is turned i times and then moved by i steps.
struct Repeat {
  std::array<int, 3> count{1, 1, 1};
  Vec3 step{};
  bool series = false;
  std::optional<Rotation> rotation;

  std::int64_t copies() const { return std::int64_t{count[0]} * count[1] * count[2]; }
  bool operator==(const Repeat&) const = default;
};

/// The motions in order, and then the copies.
struct Placement {
  std::vector<Motion> motions;
  Repeat repeat;

  /// Of one copy. The original is 0, and x runs fastest.
  Transform transform(std::int64_t copy) const;
  bool operator==(const Placement&) const = default;
};

/// The power of ten that brings a positive number to between 1e12 and 1e13.
double decimal_scale(double largest);

}  // namespace oth::geometry
