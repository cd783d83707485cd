#pragma once

#include <optional>
#include <vector>

#include "geometry/box_tree.hpp"
#include "geometry/shapes.hpp"

namespace oth::geometry {

/// Corners in order, the first not repeated.
using Ring = std::vector<Vec2>;
/// The points that its rings wind round. Outlines run anticlockwise and holes clockwise.
using Region = std::vector<Ring>;

/// A region that is drawn out along an axis.
struct Extrusion {
  int axis = 2;
  /// Does not decrease.
  Interval range{};
  Region region;
};

inline Ring rectangle(const Vec2& low, const Vec2& high) {
  return {low, {high[0], low[1]}, high, {low[0], high[1]}};
}
/// Positive if it runs anticlockwise.
double area_of(const Ring& ring);
double area_of(const Region& region);
/// Flat, at z = 0.
Bounds bounds_of(const Region& region);
/// False if all the corners lie on one line.
bool encloses_area(const Ring& ring);
/// The first corners of two sides that cross, and do not merely touch as in a keyhole.
std::optional<std::array<int, 2>> crossed_sides(const Ring& ring);
/// Each outline with its holes.
std::vector<Region> components_of(Region region);

/// Of the longest side of its operands. Corners that are nearer together are one to `combined`.
inline constexpr double polygon_resolution = 6e-8;
/// Of the same. A trace or a hole that is narrower is refused.
inline constexpr double narrowest_share = 1e-5;

/// Leaves no ring that crosses another, and no corner on a straight side. All the rings of an operand may run
/// the wrong way.
Region combined(const Region& first, const Region& second, Operation operation);

/// A closed region, with its sides filed for quick answers. Its vectors and boxes lie at z = 0.
class IndexedRegion {
 public:
  struct Side {
    Vec2 from{};
    Vec2 to{};

    Bounds bounds() const { return Bounds::between(lifted(2, from, 0), lifted(2, to, 0)); }
    Vec2 outward() const { return normalised(Vec2{to[1] - from[1], from[0] - to[0]}); }
  };

  explicit IndexedRegion(const Region& region);

  const Bounds& bounds() const { return bounds_; }
  /// Ring by ring, in order.
  const std::vector<Side>& sides() const { return sides_; }
  Region region() const;

  bool contains(const Vec2& point) const;
  /// The same, except that a point on a side counts for only one of the two regions that could share it.
  bool winds_round(const Vec2& point) const;
  Cover cover(const Vec2& low, const Vec2& high) const;
  Spans spans(const Vec2& from, const Vec2& to) const;

 private:
  int band_of(double v) const;
  std::span<const int> band_at(double v) const {
    const int band = band_of(v);
    return {filed_.data() + starts_[band], filed_.data() + starts_[band + 1]};
  }

  Bounds bounds_;
  double rounding_;
  std::vector<Side> sides_;
  BoxTree tree_;
  /// The sides that reach into each band of v, one band after the other, and where each band starts.
  std::vector<int> filed_;
  std::vector<int> starts_;
};

}  // namespace oth::geometry
