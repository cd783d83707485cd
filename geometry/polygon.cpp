#include "geometry/polygon.hpp"

#include <algorithm>
#include <numeric>

namespace oth::geometry {
namespace {

using Side = IndexedRegion::Side;

/// Long sides lie in many bands, so there are only as many bands as keep the mean to this.
constexpr double mean_bands_per_side = 4;

std::vector<Side> sides_of(const Region& region) {
  std::vector<Side> sides;
  for (const Ring& ring : region) {
    for (std::size_t i = 0; i < ring.size(); ++i) sides.push_back({ring[i], ring[(i + 1) % ring.size()]});
  }
  return sides;
}

BoxTree tree_of(const std::vector<Side>& sides) {
  return {static_cast<int>(sides.size()), [&](int i) { return sides[i].bounds(); }};
}

bool meets_rectangle(const Side& side, const Vec2& low, const Vec2& high) {
  const auto& [a, b] = side;
  for (int i = 0; i < 2; ++i) {
    if (std::max(a[i], b[i]) < low[i] || std::min(a[i], b[i]) > high[i]) return false;
  }
  const Vec2 normal{a[1] - b[1], b[0] - a[0]};
  return std::abs(dot(normal, low + high - 2 * a)) <=
         std::abs(normal[0]) * (high[0] - low[0]) + std::abs(normal[1]) * (high[1] - low[1]);
}

}  // namespace

double area_of(const Ring& ring) {
  double twice = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) twice += cross(ring[i - 1] - ring[0], ring[i] - ring[0]);
  return twice / 2;
}

double area_of(const Region& region) {
  double area = 0;
  for (const Ring& ring : region) area += area_of(ring);
  return area;
}

Bounds bounds_of(const Region& region) {
  Vec2 low{HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL};
  for (const Ring& ring : region) {
    for (const auto& [u, v] : ring) {
      low = {std::min(low[0], u), std::min(low[1], v)};
      high = {std::max(high[0], u), std::max(high[1], v)};
    }
  }
  return low[0] > high[0] ? Bounds::nowhere() : Bounds{lifted(2, low, 0), lifted(2, high, 0)};
}

bool encloses_area(const Ring& ring) {
  for (std::size_t i = 2; i < ring.size(); ++i) {
    const Vec2 a = ring[i - 1] - ring[0], b = ring[i] - ring[0];
    if (a[0] * b[1] != a[1] * b[0]) return true;
  }
  return false;
}

std::optional<std::array<int, 2>> crossed_sides(const Ring& ring) {
  const std::vector<Side> sides = sides_of({ring});
  const BoxTree tree = tree_of(sides);
  // Corners are typed with about six digits.
  const double least = 1e-6 * bounds_of(Region{ring}).longest();
  const auto parts = [&](const Side& side, const Side& other) {
    const Vec2 normal = side.outward();
    const auto [low, high] =
        std::minmax({dot(normal, other.from - side.from), dot(normal, other.to - side.from)});
    return low < -least && high > least;
  };
  for (int first = 0, second = 0; first < std::ssize(sides); ++first) {
    const auto crosses = [&](int other) {
      second = other;
      return other > first + 1 && parts(sides[first], sides[other]) && parts(sides[other], sides[first]);
    };
    if (tree.any_near(sides[first].bounds(), crosses)) return {{first, second}};
  }
  return {};
}

std::vector<Region> components_of(Region region) {
  std::vector<Region> components;
  Region holes;
  for (Ring& ring : region)
    (area_of(ring) > 0 ? components.emplace_back() : holes).push_back(std::move(ring));
  if (holes.empty() || components.empty()) return components;
  std::vector<std::pair<double, IndexedRegion>> outlines;
  outlines.reserve(components.size());
  for (const Region& component : components) outlines.emplace_back(area_of(component), component);
  const BoxTree tree(outlines.size(), [&](int i) { return outlines[i].second.bounds(); });
  for (Ring& hole : holes) {
    const Bounds bounds = bounds_of(Region{hole});
    int smallest = -1;
    tree.for_each_near(bounds, [&](int i) {
      const auto& [area, outline] = outlines[i];
      if (!outline.bounds().contains(bounds) || (smallest >= 0 && area >= outlines[smallest].first)) return;
      if (components.size() == 1 || outline.contains(0.5 * (hole[0] + hole[1]))) smallest = i;
    });
    if (smallest >= 0) components[smallest].push_back(std::move(hole));
  }
  return components;
}

IndexedRegion::IndexedRegion(const Region& region)
    : bounds_(bounds_of(region)),
      rounding_(bounds_.rounding()),
      sides_(sides_of(region)),
      tree_(tree_of(sides_)) {
  double climb = 0;
  for (const auto& [from, to] : sides_) climb += std::abs(to[1] - from[1]) / bounds_.size(1);
  const auto count = static_cast<double>(sides_.size());
  starts_.resize(2 + static_cast<std::size_t>(count * std::min(0.25, mean_bands_per_side / climb)));
  const auto for_entries = [&](const auto& visit) {
    for (int side = 0; side < std::ssize(sides_); ++side) {
      const auto [low, high] = std::minmax(sides_[side].from[1], sides_[side].to[1]);
      for (int band = band_of(low - rounding_); band <= band_of(high + rounding_); ++band) visit(band, side);
    }
  };
  for_entries([&](int band, int /*side*/) { ++starts_[band]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  filed_.resize(starts_.back());
  for_entries([&](int band, int side) { filed_[--starts_[band]] = side; });
}

int IndexedRegion::band_of(double v) const {
  const auto count = static_cast<double>(starts_.size() - 1);
  return static_cast<int>(std::clamp((v - bounds_.low[1]) / bounds_.size(1) * count, 0.0, count - 1));
}

Region IndexedRegion::region() const {
  Region region(1);
  for (const auto& [from, to] : sides_) {
    region.back().push_back(from);
    if (to == region.back().front()) region.emplace_back();
  }
  region.pop_back();
  return region;
}

bool IndexedRegion::winds_round(const Vec2& point) const {
  const auto [u, v] = point;
  bool inside = false;
  for (const int side : band_at(v)) {
    const auto& [a, b] = sides_[side];
    if ((a[1] > v) != (b[1] > v) && u < a[0] + (v - a[1]) / (b[1] - a[1]) * (b[0] - a[0])) inside = !inside;
  }
  return inside;
}

bool IndexedRegion::contains(const Vec2& point) const {
  const Vec2 margin{rounding_, rounding_};
  const auto touches = [&](int side) {
    return meets_rectangle(sides_[side], point - margin, point + margin);
  };
  return winds_round(point) || std::ranges::any_of(band_at(point[1]), touches);
}

Cover IndexedRegion::cover(const Vec2& low, const Vec2& high) const {
  const auto cuts = [&](int i) { return meets_rectangle(sides_[i], low, high); };
  if (tree_.any_near({lifted(2, low, 0), lifted(2, high, 0)}, cuts)) return Cover::cut;
  return winds_round(0.5 * (low + high)) ? Cover::inside : Cover::outside;
}

Spans IndexedRegion::spans(const Vec2& from, const Vec2& to) const {
  const Vec2 step = to - from, along = normalised(step);
  const auto off_line = [&](const Vec2& corner) {
    const double distance = cross(along, corner - from);
    return std::abs(distance) <= rounding_ ? 0 : distance;
  };
  std::vector<Event> events;
  tree_.for_each_along(lifted(2, from, 0), lifted(2, to, 0), rounding_, [&](int i) {
    const Side& side = sides_[i];
    const double first = off_line(side.from), last = off_line(side.to);
    if (first == last || first * last > 0) return;
    const Vec2 point = side.from + first / (first - last) * (side.to - side.from);
    events.push_back(
        {dot(point - from, step) / dot(step, step), lifted(2, side.outward(), 0), first * last < 0});
  });
  return spans_between(std::move(events), lifted(2, step, 0),
                       [&](double t) { return contains(from + t * step); });
}

}  // namespace oth::geometry
