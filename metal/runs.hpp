#pragma once

#include <span>
#include <vector>

#include "metal/part.hpp"

namespace oth::model::metal {

/// Positions on it are in metres.
struct Ray {
  Vec3 origin{};
  /// Of unit length.
  Vec3 direction{};
  Interval range{};

  /// Positions on this one are coordinates.
  static Ray along(int axis, Vec3 through, const Interval& range) {
    through[axis] = 0;
    return {through, geometry::unit_vector(axis), range};
  }
  Vec3 at(double position) const {
    using namespace geometry::vectors;
    return origin + position * direction;
  }
  Bounds bounds() const { return Bounds::between(at(range[0]), at(range[1])); }
  Ray moved(int axis, double by) const {
    Ray ray = *this;
    ray.origin[axis] += by;
    return ray;
  }
};

struct RunEnd {
  double at = 0;
  /// Out of the metal. Zero where only the ray ends.
  Vec3 normal{};
  int part = 0;

  bool is_surface() const { return normal != Vec3{}; }
};

/// A stretch of a ray that lies in metal.
struct Run {
  RunEnd low;
  RunEnd high;

  double length() const { return high.at - low.at; }
  /// Negative if they are apart.
  double overlap(const Interval& range) const {
    return std::min(high.at, range[1]) - std::max(low.at, range[0]);
  }
};

/// Rising. They may abut, but do not overlap.
using Runs = std::vector<Run>;

/// Leaves what only touches the hole, and no rest that is shorter than `slack`.
void remove(Runs& runs, const Run& hole, double slack);
/// The new runs replace what they overlap.
void paint(Runs& runs, const Runs& added, double slack);
/// With those that abut made one.
Runs merged(const Runs& runs, double slack);
/// What of `a` lies in `b`.
Runs common(const Runs& a, const Runs& b, double slack);
/// Those that meet a closed range.
std::span<const Run> meeting(const Runs& runs, const Interval& range);

}  // namespace oth::model::metal
