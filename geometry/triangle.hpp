#pragma once

#include <cmath>
#include <optional>

#include "geometry/shapes.hpp"

namespace oth::geometry {

using Triangle = std::array<Vec3, 3>;

/// As long as twice the area.
inline Vec3 normal_of(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }

inline Bounds bounds_of(const Triangle& t) { return Bounds::between(t[0], t[1]).joined({t[2], t[2]}); }

inline Triangle facet(const Surface& surface, int index) {
  const auto& [a, b, c] = surface.triangles[index];
  return {surface.vertices[a], surface.vertices[b], surface.vertices[c]};
}

struct Hit {
  double position = 0;
  /// The sign of the triangle's normal along the line.
  int turn = 0;
};

/// Where a line along an axis meets a triangle. A line through an edge or a corner is taken to pass a little
/// to one side, the same for every triangle, so that it meets exactly one of those that share them.
inline std::optional<Hit> hit_of(const Triangle& t, int axis, const Vec3& through) {
  const int u = (axis + 1) % 3, v = (axis + 2) % 3;
  std::array<double, 3> weights{};
  int turn = 0;
  for (int corner = 0; corner < 3; ++corner) {
    const Vec3 &a = t[(corner + 1) % 3], &b = t[(corner + 2) % 3];
    // Compared, not subtracted: a fused multiply-add would round the two triangles of an edge differently.
    const double left = (a[u] - through[u]) * (b[v] - through[v]),
                 right = (a[v] - through[v]) * (b[u] - through[u]);
    const bool positive = left != right ? left > right : a[v] != b[v] ? a[v] > b[v] : b[u] > a[u];
    if ((a[u] == b[u] && a[v] == b[v]) || (corner > 0 && positive != (turn > 0))) return std::nullopt;
    turn = positive ? 1 : -1;
    weights[corner] = std::abs(left - right);
  }
  const double total = weights[0] + weights[1] + weights[2];
  const double rise = weights[1] * (t[1][axis] - t[0][axis]) + weights[2] * (t[2][axis] - t[0][axis]);
  return Hit{t[0][axis] + (total > 0 ? rise / total : 0), turn};
}

}  // namespace oth::geometry
