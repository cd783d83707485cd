#include "geometry/stack.hpp"

#include <algorithm>

#include "geometry/box_cover.hpp"
#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

// The corners that may go through polygon operations: in any case, and for each that is drawn.
constexpr std::int64_t free_corners = 100'000;
constexpr std::int64_t passes_per_corner = 40;

std::int64_t corners_of(const Region& region) {
  std::int64_t count = 0;
  for (const Ring& ring : region) count += std::ssize(ring);
  return count;
}

/// A connected outline, or a rectangle that covers part of one.
struct Footprint {
  Bounds bounds;
  double area = 0;
  /// Empty for a rectangle.
  Region region;
};

/// Sorted by where they start.
std::vector<Footprint> footprints_of(const Region& region) {
  std::vector<Footprint> found;
  for (Region& component : components_of(region)) {
    if (const auto rectangles = largest_rectangles(component)) {
      for (const Bounds& one : *rectangles) found.push_back({one, one.size(0) * one.size(1)});
    } else {
      found.push_back({bounds_of(component), area_of(component), std::move(component)});
    }
  }
  std::ranges::sort(found, {},
                    [](const Footprint& one) { return std::pair(one.bounds.low, one.bounds.high); });
  return found;
}

bool is_among(const Footprint& one, const std::vector<Footprint>& others, double rounding) {
  const Bounds outer = one.bounds.grown(rounding);
  auto other =
      std::ranges::lower_bound(others, outer.low[0], {}, [](const Footprint& f) { return f.bounds.low[0]; });
  for (; other != others.end() && other->bounds.low[0] <= one.bounds.low[0] + rounding; ++other) {
    if (outer.contains(other->bounds) && other->bounds.grown(rounding).contains(one.bounds) &&
        std::abs(other->area - one.area) <= rounding * one.bounds.longest())
      return true;
  }
  return false;
}

/// Collects the solids of a canonical form.
struct Form {
  std::vector<Bounds> boxes;
  Solids solids;

  void add(const Footprint& footprint, int axis, const Interval& range) {
    if (!footprint.region.empty()) return solids.push_back(prism_solid({axis, range, footprint.region}));
    boxes.push_back({lifted(axis, across(2, footprint.bounds.low), range[0]),
                     lifted(axis, across(2, footprint.bounds.high), range[1])});
  }

  Solids finished() {
    std::ranges::sort(boxes, {}, [](const Bounds& box) { return std::pair(box.low, box.high); });
    for (const Bounds& box : without_slivers(std::move(boxes))) solids.push_back(box_solid(box));
    return std::move(solids);
  }
};

/// The positions of the bounding planes across an axis. Those that differ by rounding are one.
class Levels {
 public:
  Levels(const Solids& solids, int axis) {
    double thinnest = 1;
    for (const SolidPtr& solid : solids) {
      const Bounds& bounds = solid->bounds();
      values_.insert(values_.end(), {bounds.low[axis], bounds.high[axis]});
      for (int a = 0; a < 3; ++a) thinnest = bounds.flat(a) ? thinnest : std::min(thinnest, bounds.size(a));
    }
    std::ranges::sort(values_);
    const auto same = [&](double a, double b) {
      return a == b || (std::isfinite(b - a) && b - a <= 1e-11 * (std::abs(a) + thinnest));
    };
    values_.erase(std::unique(values_.begin(), values_.end(), same), values_.end());
  }

  int count() const { return static_cast<int>(values_.size()); }
  int rank(double position) const {
    return static_cast<int>(std::ranges::upper_bound(values_, position) - values_.begin()) - 1;
  }
  double operator[](double rank) const { return values_[static_cast<std::size_t>(rank)]; }

 private:
  std::vector<double> values_;
};

/// Cuts solids into slabs, combines each slab, and draws the outlines out again.
class Stack {
 public:
  explicit Stack(const Solids& all)
      : all_(all),
        levels_{Levels(all, 0), Levels(all, 1), Levels(all, 2)},
        ranked_(std::ranges::all_of(all, &Solid::fills_bounds)) {}

  /// The first `kept` are the first operand.
  std::optional<Solids> combine(std::size_t kept, Operation operation) {
    if (!choose_axis(kept) || !slice(kept, operation)) return {};
    const double rounding = ranked_ ? 0 : 4 * polygon_resolution * breadth(hull_);
    Form form;
    std::vector<std::vector<Footprint>> from_below;
    for (std::size_t first = 0; first < slabs_.size(); ++first) {
      // By length: the outlines that run through so many more slabs.
      std::vector<std::vector<Footprint>> runs;
      Region region = slabs_[first];
      for (std::size_t next = first + 1; !region.empty(); ++next) {
        runs.push_back(footprints_of(region));
        if (next == slabs_.size()) break;
        if (!afford(corners_of(region) + corners_of(slabs_[next]))) return {};
        region = combined(region, slabs_[next], Operation::intersect);
      }
      for (std::size_t more = 0; more < runs.size(); ++more) {
        for (const Footprint& footprint : runs[more]) {
          if (more + 1 < runs.size() && is_among(footprint, runs[more + 1], rounding)) continue;
          if (more + 1 < from_below.size() && is_among(footprint, from_below[more + 1], rounding)) continue;
          if (!add(form, footprint, first, first + more + 1)) return {};
        }
      }
      from_below = std::move(runs);
    }
    return form.finished();
  }

 private:
  bool afford(std::int64_t corners) { return (budget_ -= corners) >= 0; }

  double breadth(const Bounds& box) const { return length(across(axis_, box.high - box.low)); }

  bool choose_axis(std::size_t kept) {
    const Bounds& one = all_[0]->bounds();
    sheets_ = one.flat_axes() > 0;
    for (int axis = 2; axis >= 0; --axis) {
      const auto fits = [&](const SolidPtr& solid) {
        return solid->polygonal() && !solid->varies_along(axis);
      };
      if (!std::ranges::all_of(all_, fits) || (sheets_ && !one.flat(axis))) continue;
      if (axis_ < 0 || levels_[axis].count() < levels_[axis_].count()) axis_ = axis;
    }
    for (const SolidPtr& solid : std::span(all_).first(kept)) hull_ = hull_.joined(solid->bounds());
    return axis_ >= 0 && (ranked_ || resolves_all());
  }

  /// Whether the polygon operations would keep the details, which a box drawn out very far can prevent.
  bool resolves_all() const {
    const double weld = polygon_resolution * breadth(hull_);
    Bounds slanted = Bounds::nowhere();
    for (const SolidPtr& solid : all_) {
      if (breadth(solid->bounds()) <= 100 * weld) return false;
      if (!solid->fills_bounds()) slanted = slanted.joined(solid->bounds());
    }
    return std::ranges::min(across(axis_, slanted.high - slanted.low)) > 1000 * weld;
  }

  /// Boxes go by the ranks of their limits, which is exact, and lets them be endless.
  Region outline_of(const Solid& solid) const {
    if (!solid.fills_bounds()) return solid.extrusion(axis_).region;
    Bounds box = ranked_ ? solid.bounds() : solid.bounds().clipped(hull_.grown(breadth(hull_) / 8));
    for (int axis = 0; axis < 3 && ranked_; ++axis) {
      box.low[axis] = levels_[axis].rank(box.low[axis]);
      box.high[axis] = levels_[axis].rank(box.high[axis]);
    }
    return {rectangle(across(axis_, box.low), across(axis_, box.high))};
  }

  bool slice(std::size_t kept, Operation operation) {
    const Levels& levels = levels_[axis_];
    const int plane = levels.rank(hull_.low[axis_]);
    std::vector<std::array<Region, 2>> operands(sheets_ ? 1 : levels.count() - 1);
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const Region outline = outline_of(*all_[i]);
      int first = levels.rank(all_[i]->bounds().low[axis_]), end = levels.rank(all_[i]->bounds().high[axis_]);
      if (sheets_) std::tie(first, end) = std::pair(0, first <= plane && plane <= end);
      if (!afford(corners_of(outline) * (end - first - passes_per_corner))) return false;
      for (int slab = first; slab < end; ++slab) {
        Region& operand = operands[slab][i >= kept];
        operand.insert(operand.end(), outline.begin(), outline.end());
      }
    }
    for (const auto& [one, other] : operands) slabs_.push_back(combined(one, other, operation));
    return true;
  }

  bool add(Form& form, const Footprint& footprint, double first, double end) const {
    const Levels& levels = levels_[axis_];
    const Interval range =
        sheets_ ? Interval{hull_.low[axis_], hull_.low[axis_]} : Interval{levels[first], levels[end]};
    if (!ranked_) return form.add(footprint, axis_, range), true;
    // Boxes that are too tangled to cover anew are better kept than made into a polygon.
    if (!footprint.region.empty()) return false;
    const auto [u, v] = axes_across(axis_);
    const auto position = [&, u = u, v = v](const Vec3& ranks) {
      return Vec3{levels_[u][ranks[0]], levels_[v][ranks[1]], 0};
    };
    form.add({{position(footprint.bounds.low), position(footprint.bounds.high)}}, axis_, range);
    return true;
  }

  const Solids& all_;
  std::array<Levels, 3> levels_;
  bool ranked_;
  int axis_ = -1;
  bool sheets_ = false;
  /// Round the first operand.
  Bounds hull_ = Bounds::nowhere();
  std::vector<Region> slabs_;
  std::int64_t budget_ = free_corners;
};

}  // namespace

Solids canonical_solids(const Extrusion& extrusion) {
  Form form;
  for (const Footprint& footprint : footprints_of(extrusion.region))
    form.add(footprint, extrusion.axis, extrusion.range);
  return form.finished();
}

std::optional<Solids> combined_exactly(const Solids& first, const Solids& second, Operation operation) {
  if (first.empty()) return {};
  Solids all = first;
  all.insert(all.end(), second.begin(), second.end());
  return Stack(all).combine(first.size(), operation);
}

}  // namespace oth::geometry
