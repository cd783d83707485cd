#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "geometry/vector.hpp"
#include "mesh/mesh.hpp"

namespace oth::model {

using namespace geometry::vectors;

/// In radii of a wire, or in lengths of a gap. Points that are so near are meant to meet, and were typed
/// rounded.
inline constexpr double typing_slack = 0.02;

/// A straight piece of round wire. A place along it is a share of its length.
struct Rod {
  std::array<Vec3, 2> ends{};
  double radius = 0;

  Vec3 span() const { return ends[1] - ends[0]; }
  double length() const { return geometry::length(span()); }
  Vec3 at(double place) const { return place == 1 ? ends[1] : ends[0] + place * span(); }
  Bounds bounds() const { return Bounds{ends[0], ends[0]}.joined({ends[1], ends[1]}); }
  /// The place on its endless axis that is nearest to a point.
  double foot(const Vec3& point) const { return dot(point - ends[0], span()) / dot(span(), span()); }
  double distance(const Vec3& point) const {
    return geometry::length(point - at(std::clamp(foot(point), 0.0, 1.0)));
  }

  /// The places on this and the other where their axes pass closest, if both lie on the rods.
  std::optional<std::array<double, 2>> passing(const Rod& other) const {
    const Vec3 normal = cross(span(), other.span());
    const double square = dot(normal, normal);
    if (square <= 1e-12 * dot(span(), span()) * dot(other.span(), other.span())) return std::nullopt;
    const Vec3 between = other.ends[0] - ends[0];
    const std::array places{dot(cross(between, other.span()), normal) / square,
                            dot(cross(between, span()), normal) / square};
    if (std::ranges::min(places) < 0 || std::ranges::max(places) > 1) return std::nullopt;
    return places;
  }

  /// Between the axes.
  double distance(const Rod& other) const {
    if (const auto places = passing(other))
      return geometry::length(at((*places)[0]) - other.at((*places)[1]));
    return std::min(
        {distance(other.ends[0]), distance(other.ends[1]), other.distance(ends[0]), other.distance(ends[1])});
  }

  /// Whether a point lies in it, or within `slack` of its flat ends.
  bool holds(const Vec3& point, double slack) const {
    const double place = foot(point);
    return std::max(-place, place - 1) * length() <= slack &&
           geometry::length(point - (ends[0] + place * span())) <= (1 + typing_slack) * radius;
  }

  /// Eight unit vectors across it. If it lies in a plane of the mesh, half are on either side.
  std::array<Vec3, 8> spokes() const;
};

/// Calls `visit(i, j)` with i < j for each two boxes that meet.
template <class Visit>
void for_meeting_boxes(const std::vector<Bounds>& boxes, const Visit& visit) {
  Bounds all = Bounds::nowhere();
  for (const Bounds& box : boxes) all = all.joined(box);
  int axis = 0;
  for (int other = 1; other < 3; ++other) axis = all.size(other) > all.size(axis) ? other : axis;
  std::vector<std::pair<double, int>> order;
  order.reserve(boxes.size());
  for (const Bounds& box : boxes) order.emplace_back(box.low[axis], static_cast<int>(order.size()));
  std::ranges::sort(order);
  for (std::size_t first = 0; first < order.size(); ++first) {
    const int i = order[first].second;
    for (std::size_t next = first + 1; next < order.size() && order[next].first <= boxes[i].high[axis];
         ++next) {
      const int j = order[next].second;
      if (!boxes[i].clipped(boxes[j]).empty()) visit(std::min(i, j), std::max(i, j));
    }
  }
}

}  // namespace oth::model
