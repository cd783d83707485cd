// The polygon operations, and the only file that uses Boost.Polygon.
#include <algorithm>
#include <boost/polygon/polygon.hpp>

#include "geometry/polygon.hpp"
#include "geometry/transform.hpp"

namespace oth::geometry {
namespace {

namespace gtl = boost::polygon;

/// The longest side of the operands in grid steps. Boost.Polygon is exact for 32 bits.
constexpr double grid_steps = 1 << 29;
/// In grid steps.
constexpr double weld = polygon_resolution * grid_steps;

/// Takes corners to whole numbers and back. Coordinates that nearly agree become one, and each that was
/// drawn comes back as it was, to twelve digits.
class Grid {
 public:
  explicit Grid(const Region& region) : bounds_(bounds_of(region)), scale_(grid_steps / bounds_.longest()) {
    const double decimal =
        decimal_scale(std::max({-bounds_.low[0], -bounds_.low[1], bounds_.high[0], bounds_.high[1]}));
    for (int a = 0; a < 2; ++a) {
      for (const Ring& ring : region) {
        for (const Vec2& corner : ring) drawn_[a].push_back(corner[a]);
      }
      std::ranges::sort(drawn_[a]);
      const auto same = [&](double low, double high) { return (high - low) * scale_ <= weld; };
      drawn_[a].erase(std::unique(drawn_[a].begin(), drawn_[a].end(), same), drawn_[a].end());
      for (const double x : drawn_[a]) {
        whole_[a].push_back(std::round((x - bounds_.low[a]) * scale_));
        tidy_[a].push_back(std::round(x * decimal) / decimal + 0.0);
      }
    }
  }

  Vec2 onto(Vec2 corner) const {
    for (int a = 0; a < 2; ++a)
      corner[a] = whole_[a][std::ranges::upper_bound(drawn_[a], corner[a]) - drawn_[a].begin() - 1];
    return corner;
  }

  Vec2 back(Vec2 corner) const {
    for (int a = 0; a < 2; ++a) {
      const auto near = std::ranges::lower_bound(whole_[a], corner[a] - weld / 2);
      const bool drawn = near != whole_[a].end() && *near <= corner[a] + weld / 2;
      corner[a] = drawn ? tidy_[a][near - whole_[a].begin()] : bounds_.low[a] + corner[a] / scale_;
    }
    return corner;
  }

 private:
  Bounds bounds_;
  double scale_;
  std::array<std::vector<double>, 2> drawn_;
  std::array<std::vector<double>, 2> whole_;
  std::array<std::vector<double>, 2> tidy_;
};

/// Drops each corner that lies on one line with its neighbours, as the tip of a spike does too.
void straighten(Ring& ring) {
  const auto needless = [](const Vec2& a, const Vec2& b, const Vec2& c) {
    return std::abs(cross(b - a, c - b)) <= weld * std::max({length(b - a), length(c - b), length(c - a)});
  };
  Ring kept;
  for (const Vec2& corner : ring) {
    while (kept.size() > 1 && needless(kept.end()[-2], kept.back(), corner)) kept.pop_back();
    kept.push_back(corner);
  }
  auto first = kept.begin(), end = kept.end();
  while (end - first > 2) {
    if (needless(end[-2], end[-1], first[0])) {
      --end;
    } else if (needless(end[-1], first[0], first[1])) {
      ++first;
    } else {
      break;
    }
  }
  ring.assign(first, end - first > 2 ? end : first);
}

/// Gives a side a corner wherever another corner lies on it, since rounding would leave a crack along a
/// slanted one. Returns whether any corner touches a side that is not its own.
bool join_at_sides(Region& region) {
  Ring corners;
  for (const Ring& ring : region) corners.insert(corners.end(), ring.begin(), ring.end());
  const BoxTree tree(corners.size(),
                     [&](int i) { return Bounds{lifted(2, corners[i], 0), lifted(2, corners[i], 0)}; });
  bool touches = false;
  for (Ring& ring : region) {
    Ring joined;
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Vec2 &from = ring[i], &to = ring[(i + 1) % ring.size()], along = normalised(to - from);
      std::vector<std::pair<double, Vec2>> met;
      int ends = 0;
      tree.for_each_along(lifted(2, from, 0), lifted(2, to, 0), weld, [&](int other) {
        const Vec2 offset = corners[other] - from;
        const double distance = dot(along, offset);
        if (corners[other] == from || corners[other] == to) {
          ++ends;
        } else if (std::abs(cross(along, offset)) <= weld && distance > 0 &&
                   distance < dot(along, to - from)) {
          met.emplace_back(distance, corners[other]);
        }
      });
      touches |= ends > 2 || !met.empty();
      std::ranges::sort(met);
      joined.push_back(from);
      for (const auto& [distance, corner] : met) joined.push_back(corner);
    }
    ring = std::move(joined);
  }
  return touches;
}

bool is_square(const Ring& ring) {
  for (std::size_t i = 0; i < ring.size(); ++i) {
    if (axis_of(lifted(2, ring[(i + 1) % ring.size()] - ring[i], 0)) < 0) return false;
  }
  return true;
}

void insert(gtl::polygon_set_data<int>& set, const Ring& ring) {
  std::vector<gtl::point_data<int>> points;
  for (const auto& [u, v] : ring) points.emplace_back(static_cast<int>(u), static_cast<int>(v));
  if (!points.empty()) set.insert_vertex_sequence(points.begin(), points.end(), gtl::COUNTERCLOCKWISE, false);
}

/// Each upright side adds or takes away all that lies beyond it.
void insert(gtl::polygon_90_set_data<int>& set, const Ring& ring) {
  if (ring.empty()) return;
  const auto right = static_cast<int>(std::ranges::max(ring)[0]);
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const auto u = static_cast<int>(ring[i][0]), from = static_cast<int>(ring[i][1]);
    const auto to = static_cast<int>(ring[(i + 1) % ring.size()][1]);
    if (from != to && u < right)
      set.insert(gtl::rectangle_data<int>(u, std::min(from, to), right, std::max(from, to)), to > from);
  }
}

template <class Set, class Polygon>
Region operated(const Region& rings, std::size_t first_count, Operation operation) {
  using namespace gtl::operators;
  Set first, second;
  for (std::size_t i = 0; i < rings.size(); ++i)
    insert(i < first_count || operation == Operation::unite ? first : second, rings[i]);
  if (operation == Operation::subtract && !second.empty()) first -= second;
  if (operation == Operation::intersect) first &= second;
  std::vector<Polygon> polygons;
  first.get(polygons);
  Region region;
  const auto add = [&](const auto& polygon, bool hole) {
    Ring ring;
    for (const auto& point : polygon) ring.push_back({1.0 * point.x(), 1.0 * point.y()});
    straighten(ring);
    if ((area_of(ring) < 0) != hole) std::ranges::reverse(ring);
    if (!ring.empty()) region.push_back(std::move(ring));
  };
  for (const Polygon& polygon : polygons) {
    add(polygon, false);
    std::for_each(polygon.begin_holes(), polygon.end_holes(), [&](const auto& hole) { add(hole, true); });
  }
  return region;
}

}  // namespace

Region combined(const Region& first, const Region& second, Operation operation) {
  Region rings = first;
  rings.insert(rings.end(), second.begin(), second.end());
  if (rings.empty() || (operation == Operation::intersect && (first.empty() || second.empty()))) return {};
  if (bounds_of(rings).flat_axes() > 1) return {};
  const Grid grid(rings);
  const std::array reversed{area_of(first) < 0, area_of(second) < 0};
  for (std::size_t i = 0; i < rings.size(); ++i) {
    if (reversed[i >= first.size()]) std::ranges::reverse(rings[i]);
    for (Vec2& corner : rings[i]) corner = grid.onto(corner);
    straighten(rings[i]);
  }
  const bool alone = first.size() == 1 && second.empty() && !rings[0].empty() && !crossed_sides(rings[0]);
  if (std::ranges::all_of(rings, is_square)) {
    rings = operated<gtl::polygon_90_set_data<int>, gtl::polygon_90_with_holes_data<int>>(rings, first.size(),
                                                                                          operation);
  } else if (join_at_sides(rings) || !alone) {
    rings = operated<gtl::polygon_set_data<int>, gtl::polygon_with_holes_data<int>>(rings, first.size(),
                                                                                    operation);
  }
  for (Ring& ring : rings) {
    for (Vec2& corner : ring) corner = grid.back(corner);
  }
  return rings;
}

}  // namespace oth::geometry
