#include "mesh/staircase.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "geometry/spans.hpp"

namespace oth::model {

std::vector<Bounds> staircase(const Mesh& mesh, Point3 at, const Point3& goal) {
  const Vec3 from = mesh.position(at);
  const Vec3 to = mesh.position(goal);
  std::vector<Bounds> runs;
  int previous = -1;
  while (at != goal) {
    // Step along the axis whose next cell centre the segment passes first.
    int next = 0;
    double soonest = 2;
    for (int axis = 0; axis < 3; ++axis) {
      if (at[axis] == goal[axis]) continue;
      const double centre = mesh.centre(axis, at[axis] - (goal[axis] < at[axis]));
      const double when = (centre - from[axis]) / (to[axis] - from[axis]);
      if (when < soonest - 1e-9) std::tie(soonest, next) = std::pair(when, axis);
    }
    if (next != previous) runs.push_back({mesh.position(at), mesh.position(at)});
    at[next] += goal[next] > at[next] ? 1 : -1;
    runs.back() = runs.back().joined({mesh.position(at), mesh.position(at)});
    previous = next;
  }
  return runs;
}

bool clip_segment(Vec3& from, Vec3& to, const Bounds& box) {
  geometry::Span span;
  if (!clip_to_box(span, from, to, box)) return false;
  const Vec3 start = from;
  for (int axis = 0; axis < 3; ++axis) {
    from[axis] = std::lerp(start[axis], to[axis], span.enter.at);
    to[axis] = std::lerp(start[axis], to[axis], span.leave.at);
  }
  return true;
}

}  // namespace oth::model
