#pragma once

#include <vector>

#include "mesh/rod.hpp"

namespace oth::model::wires {

/// A piece of wire, or of the gap of a port or a load. Along it the current is linear and the charge even.
struct Segment {
  Rod rod;
  /// Its metal, or -1 in a gap.
  int substance = -1;
  /// Into the lumped elements, or -1 in a wire. A gap's segments point in its positive direction.
  int element = -1;
  /// Those that meet share a node, even across a periodic end.
  std::array<int, 2> nodes{};
  /// The substances in eight directions round it.
  std::array<int, 8> around{};
};

struct Node {
  Vec3 at{};
  /// Whether it touches metal that is on the mesh.
  bool grounded = false;
};

struct Network {
  std::vector<Node> nodes;
  std::vector<Segment> segments;
};

/// The whole periods by which a point lies beyond another image of it.
inline Point3 periods_between(const Mesh& mesh, const Vec3& point, const Vec3& image) {
  Point3 periods{};
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.periodic(axis))
      periods[axis] = static_cast<int>(std::lround((point[axis] - image[axis]) / mesh.bounds().size(axis)));
  }
  return periods;
}

inline Vec3 moved_by_periods(const Mesh& mesh, Vec3 point, const Point3& periods) {
  for (int axis = 0; axis < 3; ++axis) point[axis] += periods[axis] * mesh.bounds().size(axis);
  return point;
}

/// As Mesh::cell_at, but one cell on beyond a periodic end.
inline int cell_across_ends(const Mesh& mesh, int axis, double position) {
  const int beyond = (position > mesh.lines[axis].back()) - (position < mesh.lines[axis].front());
  return mesh.cell_at(axis, position) + (mesh.periodic(axis) ? beyond : 0);
}

}  // namespace oth::model::wires
