#include "raster/staircase.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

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
  double enter = 0;
  double leave = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double run = to[axis] - from[axis];
    if (run == 0 && (from[axis] < box.low[axis] || from[axis] > box.high[axis])) return false;
    if (run == 0) continue;
    const double a = (box.low[axis] - from[axis]) / run;
    const double b = (box.high[axis] - from[axis]) / run;
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }
  const Vec3 start = from;
  for (int axis = 0; axis < 3; ++axis) {
    from[axis] = std::lerp(start[axis], to[axis], enter);
    to[axis] = std::lerp(start[axis], to[axis], leave);
  }
  return enter <= leave;
}

}  // namespace oth::model
