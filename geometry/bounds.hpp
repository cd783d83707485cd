#pragma once

#include <algorithm>

#include "geometry/vector.hpp"

namespace oth::geometry {

/// A closed box along the axes. Flat along one it is a rectangle, along two a line. Limits may be infinite.
struct Bounds {
  Vec3 low{};
  Vec3 high{};

  static constexpr Bounds nowhere() { return {{0, 0, 0}, {-1, -1, -1}}; }
  static Bounds between(const Vec3& a, const Vec3& b) {
    return {{std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])},
            {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])}};
  }

  double size(int axis) const { return high[axis] - low[axis]; }
  double longest() const { return std::max({size(0), size(1), size(2)}); }
  double shortest() const { return std::min({size(0), size(1), size(2)}); }
  bool flat(int axis) const { return low[axis] == high[axis]; }
  int flat_axes() const { return flat(0) + flat(1) + flat(2); }
  bool empty() const { return size(0) < 0 || size(1) < 0 || size(2) < 0; }
  Vec3 centre() const { return 0.5 * (low + high); }
  bool contains(const Vec3& point) const { return meets({point, point}); }
  bool contains(const Bounds& other) const { return contains(other.low) && contains(other.high); }
  bool meets(const Bounds& other) const {
    return low[0] <= other.high[0] && other.low[0] <= high[0] && low[1] <= other.high[1] &&
           other.low[1] <= high[1] && low[2] <= other.high[2] && other.low[2] <= high[2];
  }

  Bounds moved(const Vec3& by) const { return {low + by, high + by}; }
  Bounds grown(double by) const { return {low - Vec3{by, by, by}, high + Vec3{by, by, by}}; }
  Bounds clipped(Bounds other) const {
    for (int axis = 0; axis < 3; ++axis) {
      other.low[axis] = std::max(low[axis], other.low[axis]);
      other.high[axis] = std::min(high[axis], other.high[axis]);
    }
    return other;
  }
  Bounds joined(Bounds other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    for (int axis = 0; axis < 3; ++axis) {
      other.low[axis] = std::min(low[axis], other.low[axis]);
      other.high[axis] = std::max(high[axis], other.high[axis]);
    }
    return other;
  }

  /// Lengths below this are lost in the rounding of its finite limits.
  double rounding() const {
    double largest = 0;
    for (const double limit : {low[0], low[1], low[2], high[0], high[1], high[2]})
      largest = std::isfinite(limit) ? std::max(largest, std::abs(limit)) : largest;
    return 1e-10 * largest;
  }

  bool operator==(const Bounds&) const = default;
};

}  // namespace oth::geometry
