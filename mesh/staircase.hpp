#pragma once

#include <vector>

#include "mesh/mesh.hpp"

namespace oth::model {

/// The straight runs of the staircase of edges that follows a segment between two nodes most closely.
std::vector<Bounds> staircase(const Mesh& mesh, Point3 at, const Point3& goal);

/// Shortens a segment to its part in a box. Returns false if it has none.
bool clip_segment(Vec3& from, Vec3& to, const Bounds& box);

}  // namespace oth::model
