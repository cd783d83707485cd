#include "raster/joins/drawn_copy.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model {
namespace {

/// A search that finds no contact in this many boxes is following a wide, narrow gap.
constexpr int most_boxes_searched = 300'000;

double squared_distance(const Vec3& point, const Vec3& from, const Vec3& to) {
  double along = 0, length = 0, distance = 0;
  for (int axis = 0; axis < 3; ++axis) {
    along += (point[axis] - from[axis]) * (to[axis] - from[axis]);
    length += (to[axis] - from[axis]) * (to[axis] - from[axis]);
  }
  const double share = length > 0 ? std::clamp(along / length, 0.0, 1.0) : 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double offset = from[axis] + share * (to[axis] - from[axis]) - point[axis];
    distance += offset * offset;
  }
  return distance;
}

}  // namespace

DrawnCopy::DrawnCopy(const Solid& solid, const Piece& unsnapped) : piece(unsnapped) {
  if (solid.fills_bounds()) {
    piece.bounds = solid.bounds().moved(piece.offset);
  } else if (const auto line = solid.centre_line(); line && !piece.solid) {
    course = line->points;
    radius = std::ranges::max(line->radii);
  }
  if (course.empty()) return;
  Bounds all = Bounds::nowhere();
  for (const Vec3& point : course) all = all.joined({point, point});
  piece.bounds = all.grown(radius).moved(piece.offset);
}

bool DrawnCopy::may_meet(const Bounds& box) const {
  if (piece.cover(box) == Cover::outside) return false;
  if (course.empty()) return true;
  const Vec3 centre = box.moved({-piece.offset[0], -piece.offset[1], -piece.offset[2]}).centre();
  const double reach = radius + std::hypot(box.size(0), box.size(1), box.size(2)) / 2;
  for (std::size_t i = 0; i + 1 < course.size(); ++i) {
    if (squared_distance(centre, course[i], course[i + 1]) <= reach * reach) return true;
  }
  return false;
}

bool is_cut_away(const Piece& metal, const Bounds& box, std::span<const Piece> cutters, double tolerance) {
  return std::ranges::any_of(cutters, [&](Piece cutter) {
    Bounds needed = box.grown(tolerance).clipped(metal.bounds);
    for (int axis = 0; axis < 3; ++axis) {
      // A solid must reach past both sides of a sheet or a wire. Otherwise being flush with it is enough.
      const bool must_surround = metal.bounds.size(axis) <= tolerance && cutter.bounds.size(axis) > tolerance;
      const double margin = must_surround ? -tolerance / 2 : tolerance / 2;
      cutter.bounds.low[axis] -= margin;
      cutter.bounds.high[axis] += margin;
    }
    return !needed.empty() && cutter.cover(needed) == Cover::inside;
  });
}

bool touch(const DrawnMetal& a, const DrawnMetal& b, const Bounds& region, double tolerance,
           double resolution) {
  const auto may_lie_in = [&](const DrawnMetal& metal, const Bounds& box) {
    return metal.copy.may_meet(box.grown(metal.copy.is_box() ? tolerance : resolution)) &&
           !is_cut_away(metal.copy.piece, box, metal.cutters, tolerance);
  };
  std::vector<Bounds> pending{region};
  for (int searched = 0; !pending.empty() && searched < most_boxes_searched; ++searched) {
    Bounds box = pending.back();
    pending.pop_back();
    if (!may_lie_in(a, box) || !may_lie_in(b, box)) continue;
    int longest = 0;
    for (int axis = 1; axis < 3; ++axis) longest = box.size(axis) > box.size(longest) ? axis : longest;
    if (box.size(longest) <= resolution) return true;
    pending.push_back(box);
    pending.back().low[longest] = box.high[longest] = box.centre()[longest];
    pending.push_back(box);
  }
  return false;
}

}  // namespace oth::model
