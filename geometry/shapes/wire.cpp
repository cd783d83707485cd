// Wires and helices.
#include <numbers>

#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

/// A rod along each run, and a wedge of a ball outside each corner between two. The tips are flat.
class WireSolid final : public Solid {
 public:
  explicit WireSolid(Wire wire)
      : points_(std::move(wire.points)),
        radius_(wire.radius),
        tree_(points_.size() - 1, [&](int i) { return run_bounds(i); }) {
    bounds_ = Bounds::nowhere();
    for (int i = 0; i + 1 < std::ssize(points_); ++i) bounds_ = bounds_.joined(run_bounds(i));
    girth_ = std::max(radius_, bounds_.rounding());
  }

  bool contains(const Vec3& point) const override {
    return tree_.any_near(Bounds{point, point}.grown(bounds_.rounding()), [&](int i) {
      const Vec3 run = points_[i + 1] - points_[i], offset = point - points_[i];
      const double share = dot(offset, run) / dot(run, run);
      return (share >= 0 && share <= 1 && length(offset - share * run) <= girth_) ||
             (i > 0 && share <= 0 && dot(offset, points_[i] - points_[i - 1]) >= 0 &&
              length(offset) <= girth_);
    });
  }

  Cover cover(const Bounds& box) const override {
    const auto near = [&](int i) {
      Span span;
      return clip_to_box(span, points_[i], points_[i + 1], box.grown(girth_));
    };
    return tree_.any_near(box.grown(bounds_.rounding()), near) ? Cover::cut : Cover::outside;
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    Spans all;
    const auto clip_to_round = [&](Span& span, const Vec3& start, const Vec3& step) {
      return clip_to_quadric(span, dot(step, step), dot(start, step), dot(start, start) - squared(girth_),
                             [&](double t) { return start + t * step; });
    };
    tree_.for_each_along(from, to, bounds_.rounding(), [&](int i) {
      const Vec3 along = normalised(points_[i + 1] - points_[i]), start = from - points_[i], step = to - from;
      if (Span rod; clip_to_half_space(rod, from, to, -1 * along, -dot(along, points_[i])) &&
                    clip_to_half_space(rod, from, to, along, dot(along, points_[i + 1])) &&
                    clip_to_round(rod, start - dot(start, along) * along, step - dot(step, along) * along))
        all.push_back(rod);
      if (i == 0) return;
      const Vec3 back = normalised(points_[i - 1] - points_[i]);
      if (Span ball; clip_to_half_space(ball, from, to, along, dot(along, points_[i])) &&
                     clip_to_half_space(ball, from, to, back, dot(back, points_[i])) &&
                     clip_to_round(ball, start, step))
        all.push_back(ball);
    });
    return united(std::move(all));
  }

  std::vector<Patch> patches() const override {
    std::vector<Patch> patches;
    for (int i = 0; i + 1 < std::ssize(points_); ++i) {
      const Transform run =
          Transform::onto(0.5 * (points_[i] + points_[i + 1]), normalised(points_[i + 1] - points_[i]));
      for (const Vec3& normal : {run.turned(unit_vector(0)), run.turned(unit_vector(1))})
        patches.push_back(
            {Patch::Form::rod, run_bounds(i), run.shift + radius_ * normal, normal, 2 * radius_});
    }
    return patches;
  }

  std::optional<CentreLine> centre_line() const override {
    return CentreLine{points_, {radius_, radius_}, true};
  }

 private:
  Bounds run_bounds(int i) const {
    const Vec3 along = normalised(points_[i + 1] - points_[i]);
    Vec3 spread{};
    for (int axis = 0; axis < 3; ++axis) spread[axis] = radius_ * length(across(axis, along));
    const Bounds line = Bounds::between(points_[i], points_[i + 1]),
                 rod{line.low - spread, line.high + spread};
    return i > 0 ? rod.joined(Bounds{points_[i], points_[i]}.grown(radius_)) : rod;
  }

  std::vector<Vec3> points_;
  double radius_;
  BoxTree tree_;
  /// The radius, or for a bare wire enough to be met.
  double girth_ = 0;
};

}  // namespace

Solids solids_of(const Wire& wire, const Frame& frame) {
  Wire image{.radius = wire.radius};
  for (const Vec3& point : wire.points) image.points.push_back(frame.transform(point));
  return {std::make_shared<WireSolid>(std::move(image))};
}

Solids solids_of(const Helix& helix, const Frame& frame) {
  const int runs = static_cast<int>(std::ceil(helix.turns * Helix::runs_per_turn));
  Wire wire{.radius = helix.wire_radius};
  for (int i = 0; i <= runs; ++i) {
    const double share = 1.0 * i / runs, radius = std::lerp(helix.radii[0], helix.radii[1], share);
    const double angle = (helix.left_handed ? -2 : 2) * std::numbers::pi * helix.turns * share;
    const auto rounded = [](double x) { return std::abs(x) < 1e-12 ? 0 : x; };
    wire.points.push_back({radius * rounded(std::cos(angle)), radius * rounded(std::sin(angle)),
                           share * length(helix.to - helix.from)});
  }
  return solids_of(wire,
                   {frame.transform.after(Transform::onto(helix.from, normalised(helix.to - helix.from)))});
}

std::optional<Flaw> flaw_of(const Helix& helix) {
  if (helix.wire_radius >= std::min(helix.radii[0], helix.radii[1]))
    return Flaw{"has a wire_radius that is not less than its radius"};
  const double pitch =
      std::hypot(length(helix.to - helix.from), helix.radii[1] - helix.radii[0]) / helix.turns;
  if (helix.turns > 1 && pitch <= 2 * helix.wire_radius)
    return Flaw{"has turns that touch each other",
                "Make it longer, or give it fewer turns or a thinner wire"};
  return {};
}

}  // namespace oth::geometry
