#include "geometry/shapes/solids.hpp"
#include "geometry/stack.hpp"

namespace oth::geometry {
namespace {

/// Of an outline's area. Less is the rounding of its corners.
constexpr double negligible_area = 1e-5;
/// A side lies on a curve if the outline turns by less than 15 degrees at both its ends.
constexpr double gentle_cosine = 0.966;

class PrismSolid final : public Solid {
 public:
  explicit PrismSolid(const Extrusion& shape) : axis_(shape.axis), region_(shape.region) {
    bounds_ = {lifted(axis_, across(2, region_.bounds().low), shape.range[0]),
               lifted(axis_, across(2, region_.bounds().high), shape.range[1])};
    varies_[axis_] = false;
    polygonal_ = true;
    intricate_ = !bounds_.flat(axis_);
  }

  bool contains(const Vec3& point) const override {
    return bounds_.low[axis_] <= point[axis_] && point[axis_] <= bounds_.high[axis_] &&
           region_.contains(across(axis_, point));
  }

  Cover cover(const Bounds& box) const override {
    const Bounds part = box.clipped(bounds_);
    if (part.empty()) return Cover::outside;
    return within(bounds_, box, region_.cover(across(axis_, part.low), across(axis_, part.high)));
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    Span slab;
    if (!clip_to_slab(slab, from, to, bounds_, axis_)) return {};
    if (slab.enter.at == slab.leave.at || across(axis_, from) == across(axis_, to))
      return region_.contains(across(axis_, from + slab.enter.at * (to - from))) ? Spans{slab} : Spans{};
    Spans walls = region_.spans(across(axis_, from), across(axis_, to));
    for (Span& span : walls) {
      for (Crossing* crossing : {&span.enter, &span.leave})
        crossing->normal = lifted(axis_, across(2, crossing->normal), 0);
    }
    for (Span& span : walls = common(walls, {slab})) {
      if (span.enter.normal == Vec3{}) span.enter = slab.enter;
      if (span.leave.normal == Vec3{}) span.leave = slab.leave;
    }
    return walls;
  }

  std::vector<Patch> patches() const override {
    const auto [base, top] = ends_of(bounds_, axis_);
    std::vector<Patch> patches{base, top};
    const Region region = region_.region();
    double perimeter = 0;
    for (const auto& [from, to] : region_.sides()) perimeter += length(to - from);
    // The width of a strip, or the radius of a disc.
    const double mean_width = 2 * area_of(region) / perimeter;
    const double narrowest = std::min(region_.bounds().size(0), region_.bounds().size(1));
    for (const Ring& ring : region) {
      for (std::size_t i = 0, count = ring.size(); i < count; ++i) {
        const IndexedRegion::Side side{ring[i], ring[(i + 1) % count]};
        const Vec2 run = side.to - side.from, middle = 0.5 * (side.from + side.to);
        const auto continues = [&](const Vec2& other) {
          return dot(normalised(run), normalised(other)) > gentle_cosine && length(run) < 2 * length(other);
        };
        const bool curved = continues(side.from - ring[(i + count - 1) % count]) &&
                            continues(ring[(i + 2) % count] - side.to);
        Patch patch{curved ? Patch::Form::shell : Patch::Form::plane,
                    Bounds::between(lifted(axis_, side.from, bounds_.low[axis_]),
                                    lifted(axis_, side.to, bounds_.high[axis_])),
                    lifted(axis_, middle, bounds_.centre()[axis_]), lifted(axis_, side.outward(), 0),
                    width_behind(side).value_or(mean_width)};
        if (curved || axis_of(patch.normal) < 0) patch.width = std::min(patch.width, narrowest / 2);
        patches.push_back(patch);
      }
    }
    return patches;
  }

  std::optional<Plate> plate() const override {
    Plate thinnest = plate_across(bounds_, axis_);
    const auto& sides = region_.sides();
    const auto square = [&](int i) {
      return std::abs(dot(sides[i].outward(), sides[i + 1].outward())) < 1e-5;
    };
    if (sides.size() != 4 || !square(0) || !square(1) || !square(2)) return thinnest;
    // A box that has been turned.
    for (const auto& side : sides) {
      const Vec2 outward = side.outward();
      const Vec3 normal = lifted(axis_, outward, 0);
      const Plate other{normal, {-reach(-1 * normal), reach(normal)}};
      if (outward[std::abs(outward[1]) > std::abs(outward[0])] > 0 &&
          other.thickness() < thinnest.thickness())
        thinnest = other;
    }
    return thinnest;
  }

  Extrusion extrusion(int /*axis*/) const override {
    return {axis_, {bounds_.low[axis_], bounds_.high[axis_]}, region_.region()};
  }

  double reach(const Vec3& direction) const override {
    double most = -HUGE_VAL;
    for (const auto& side : region_.sides()) most = std::max(most, dot(across(axis_, direction), side.from));
    return most + Solid::reach(unit_vector(axis_, direction[axis_]));
  }

  /// Samples that fall on its sides would make it too large if all of them counted.
  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const Vec3 point{xs[i], y, z};
      if (bounds_.contains(point) && region_.winds_round(across(axis_, point))) marks[i] = mark;
    }
  }

 private:
  /// From its middle to the side that faces it. The search widens, so that it stays local in a large region.
  std::optional<double> width_behind(const IndexedRegion::Side& side) const {
    const Vec2 outward = side.outward(), middle = 0.5 * (side.from + side.to);
    for (double far = 4 * length(side.to - side.from); far < 16 * region_.bounds().longest(); far *= 4) {
      const Spans spans = region_.spans(middle, middle - far * outward);
      if (spans.empty()) break;
      const Crossing& exit = spans[0].leave;
      if (exit.normal == Vec3{}) continue;
      if (dot(across(2, exit.normal), outward) < facing_cosine) return exit.at * far;
      break;
    }
    return {};
  }

  int axis_;
  IndexedRegion region_;
};

Ring anticlockwise(Ring ring) {
  if (area_of(ring) < 0) std::ranges::reverse(ring);
  return ring;
}

Region holes_of(const Prism& prism) {
  Region holes;
  for (const Ring& hole : prism.holes) holes.push_back(anticlockwise(hole));
  return holes;
}

/// Whether it has a side that `combined` could spoil, as when other corners are put very far away.
bool has_tiny_side(const Ring& ring) {
  const Bounds bounds = bounds_of(Region{ring});
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const double side = length(ring[(i + 1) % ring.size()] - ring[i]);
    if (side > bounds.rounding() && side < 10 * polygon_resolution * bounds.longest()) return true;
  }
  return false;
}

std::optional<Flaw> flaw_of_ring(const Ring& ring, const std::string& name) {
  const auto sides = crossed_sides(ring);
  if (!sides) return {};
  const double covered = area_of(combined({ring}, {}, Operation::unite));
  if (std::abs(covered - std::abs(area_of(ring))) <= negligible_area * covered) return {};
  return Flaw{"has sides that cross in " + name + ": those after its corners " +
                  std::to_string((*sides)[0] + 1) + " and " + std::to_string((*sides)[1] + 1),
              "List the corners in their order round it"};
}

}  // namespace

SolidPtr prism_solid(const Extrusion& extrusion) { return std::make_shared<PrismSolid>(extrusion); }

Solids drawn_out(Extrusion extrusion, double sidewall, const Transform& transform) {
  const int axis = transform.image_of(extrusion.axis);
  if (sidewall != 90) return {placed(sloped_solid(extrusion, sidewall), transform)};
  if (axis < 0) {
    Solids solids = canonical_solids(extrusion);
    for (SolidPtr& solid : solids) solid = placed(solid, transform);
    return solids;
  }
  if (transform == Transform()) return canonical_solids(extrusion);
  // `combined` rounds the corners.
  for (Ring& ring : extrusion.region) {
    for (Vec2& corner : ring)
      corner = across(axis, transform.turned(lifted(extrusion.axis, corner, 0)) + transform.shift);
  }
  const auto& [low, high] = extrusion.range;
  const Bounds ends = transform(Bounds{lifted(extrusion.axis, {}, low), lifted(extrusion.axis, {}, high)});
  return canonical_solids(
      {axis, {ends.low[axis], ends.high[axis]}, combined(extrusion.region, {}, Operation::unite)});
}

Solids solids_of(const Prism& prism, const Frame& frame) {
  Extrusion shape{prism.axis, prism.range, {anticlockwise(prism.polygon)}};
  if ((frame.slack == 0 && !has_tiny_side(prism.polygon)) || !prism.holes.empty() || prism.sidewall != 90) {
    shape.region = combined(shape.region, holes_of(prism), Operation::subtract);
    return shape.region.empty() ? Solids{} : drawn_out(std::move(shape), prism.sidewall, frame.transform);
  }
  Vec2 mean{};
  for (const Vec2& corner : prism.polygon) mean = mean + 1.0 / prism.polygon.size() * corner;
  // On a triangle this lowers the limit of each barycentric coordinate to -slack.
  for (Vec2& corner : shape.region[0]) corner = corner + 3 * frame.slack * (corner - mean);
  return {placed(prism_solid(shape), frame.transform)};
}

std::optional<Flaw> flaw_of(const Prism& prism) {
  if (auto flaw = flaw_of_ring(prism.polygon, "its polygon")) return flaw;
  if (prism.holes.empty()) return {};
  const Region outline{prism.polygon}, holes = holes_of(prism);
  const auto stick_out = [&](const Region& some) {
    return area_of(combined(some, outline, Operation::subtract)) >
           negligible_area * area_of(some) / some.size();
  };
  const bool any_outside = stick_out(holes);
  const double narrowest = narrowest_share * bounds_of(outline).longest();
  for (std::size_t i = 0; i < holes.size(); ++i) {
    const std::string name = "hole " + std::to_string(i + 1);
    if (bounds_of(Region{holes[i]}).longest() < narrowest)
      return Flaw{"is over 100,000 times larger than its " + name, "End it just outside the mesh"};
    if (auto flaw = flaw_of_ring(prism.holes[i], name)) return flaw;
    if (any_outside && stick_out({holes[i]}))
      return Flaw{"has its " + name + " outside its polygon, wholly or in part",
                  "Move it inside, or cut a notch with 'difference'"};
  }
  if (combined(outline, holes, Operation::subtract).empty())
    return Flaw{"has holes that leave nothing of it"};
  return {};
}

}  // namespace oth::geometry
