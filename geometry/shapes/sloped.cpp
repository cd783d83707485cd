// Prisms whose walls lean.
#include <numbers>

#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

/// In offsets of the wall: how far a mitre may run on past its corner.
constexpr double longest_overrun = 2;

/// What lies between an upright wall and the leaning one. It is convex.
struct Wedge {
  /// Outward normals, and their offsets.
  std::array<std::pair<Vec3, double>, 6> planes;
  Bounds bounds;

  Cover cover(const Bounds& box) const {
    const Vec3 centre = box.centre(), half = 0.5 * (box.high - box.low);
    Cover found = Cover::inside;
    for (const auto& [normal, offset] : planes) {
      const double spread = dot({std::abs(normal[0]), std::abs(normal[1]), std::abs(normal[2])}, half);
      if (dot(normal, centre) - spread > offset) return Cover::outside;
      if (dot(normal, centre) + spread > offset) found = Cover::cut;
    }
    return found;
  }
};

/// `lean` is how far the walls move inwards for each unit of height.
std::vector<Wedge> wedges_of(const Extrusion& base, double lean) {
  const int axis = base.axis;
  const double slope = std::abs(lean), offset = slope * (base.range[1] - base.range[0]);
  const double rounding = bounds_of(base.region).rounding();
  std::vector<Wedge> wedges;
  for (const Ring& ring : base.region) {
    for (std::size_t i = 0, count = ring.size(); i < count; ++i) {
      const Vec2 &from = ring[i], &to = ring[(i + 1) % count];
      const Vec2 along = normalised(to - from),
                 sideways = std::copysign(1.0, lean) * Vec2{-along[1], along[0]};
      Wedge& wedge = wedges.emplace_back();
      wedge.bounds = Bounds::between(lifted(axis, from, base.range[0]), lifted(axis, to, base.range[1]));
      auto plane = wedge.planes.begin();
      const auto add_plane = [&](const Vec2& outward, double rise, const Vec2& through, double margin) {
        const Vec3 normal = normalised(lifted(axis, outward, -rise));
        *plane++ = {normal, dot(normal, lifted(axis, through, base.range[0])) + margin};
      };
      add_plane(-1 * sideways, 0, from, 2 * rounding);
      add_plane(sideways, slope, from, 0);
      for (const auto& [corner, beyond, onward] :
           {std::tuple(from, ring[(i + count - 1) % count], -1 * along),
            {to, ring[(i + 2) % count], along}}) {
        // Where the next wall bends away, the two wedges meet in a mitre.
        const Vec2 next = normalised(beyond - corner);
        const Vec2 end = dot(next, sideways) < 0 ? normalised(onward + next) : onward;
        add_plane(end, 0, corner, rounding);
        add_plane(onward, longest_overrun * slope, corner, rounding);
        const double overrun = std::min(longest_overrun, -dot(end, sideways) / dot(end, onward));
        const Vec3 top = lifted(axis, corner + offset * (sideways + overrun * onward), base.range[1]);
        wedge.bounds = wedge.bounds.joined({top, top});
      }
    }
  }
  return wedges;
}

/// The upright prism less its wedges, or with them if the walls overhang.
class SlopedSolid final : public Solid {
 public:
  SlopedSolid(const Extrusion& base, double sidewall)
      : axis_(base.axis),
        lean_(1 / std::tan(sidewall * std::numbers::pi / 180)),
        upright_(prism_solid(base)),
        wedges_(wedges_of(base, lean_)),
        tree_(wedges_.size(), [&](int i) { return wedges_[i].bounds; }) {
    bounds_ = upright_->bounds();
    for (const Wedge& wedge : wedges_) bounds_ = overhangs() ? bounds_.joined(wedge.bounds) : bounds_;
    flat_ends_[axis_] = intricate_ = true;
  }

  bool contains(const Vec3& point) const override {
    if (!bounds_.contains(point)) return false;
    if (upright_->contains(point) == overhangs()) return overhangs();
    const auto holds = [&](int i) { return wedges_[i].cover({point, point}) == Cover::inside; };
    return tree_.any_near(Bounds{point, point}.grown(bounds_.rounding()), holds) == overhangs();
  }

  Cover cover(const Bounds& box) const override {
    const Bounds part = box.clipped(bounds_);
    if (part.empty()) return Cover::outside;
    const Cover decided = overhangs() ? Cover::inside : Cover::outside;
    Cover found = upright_->cover(part);
    tree_.any_near(part, [&](int i) {
      const Cover wedge = found == decided ? Cover::outside : wedges_[i].cover(part);
      if (wedge != Cover::outside) found = wedge == Cover::inside ? decided : Cover::cut;
      return found == decided;
    });
    return within(bounds_, box, found);
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    Span slab;
    if (!clip_to_slab(slab, from, to, bounds_, axis_)) return {};
    Spans all = overhangs() ? upright_->spans(from, to) : Spans{};
    tree_.for_each_along(from, to, bounds_.rounding(), [&](int i) {
      Span span = slab;
      const auto clip = [&](const auto& plane) {
        return clip_to_half_space(span, from, to, plane.first, plane.second);
      };
      if (std::ranges::all_of(wedges_[i].planes, clip)) all.push_back(span);
    });
    all = united(std::move(all));
    return overhangs() ? all : without(upright_->spans(from, to), all);
  }

  std::vector<Patch> patches() const override {
    std::vector<Patch> patches = upright_->patches();
    for (Patch& patch : patches) {
      if (patch.normal[axis_] != 0) continue;
      const Vec3 shift = -lean_ * bounds_.size(axis_) * patch.normal;
      patch.extent = patch.extent.joined(patch.extent.moved(shift));
      patch.at = patch.at + 0.5 * shift;
      patch.normal = normalised(patch.normal + unit_vector(axis_, lean_));
    }
    return patches;
  }

 private:
  bool overhangs() const { return lean_ < 0; }

  int axis_;
  double lean_;
  SolidPtr upright_;
  std::vector<Wedge> wedges_;
  BoxTree tree_;
};

}  // namespace

SolidPtr sloped_solid(const Extrusion& base, double sidewall) {
  return std::make_shared<SlopedSolid>(base, sidewall);
}

}  // namespace oth::geometry
