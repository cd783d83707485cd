// Frustums, cylinders and cones.
#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

class FrustumSolid final : public Solid {
 public:
  FrustumSolid(const Frustum& shape, double slack)
      : shape_(shape), axis_(shape.axis), limit_(1 + std::max(slack, 1e-12)) {
    const auto& [first, last] = shape.widths;
    const Vec2 half = (1 + slack) / 2 * Vec2{std::max(first[0], last[0]), std::max(first[1], last[1])};
    bounds_ = {lifted(axis_, shape.center - half, shape.range[0]),
               lifted(axis_, shape.center + half, shape.range[1])};
    varies_[axis_] = first != last;
    flat_ends_[axis_] = true;
    if (first != last) slope_ = 0.5 / bounds_.size(axis_) * (last - first);
  }

  bool contains(const Vec3& point) const override {
    return shape_.range[0] <= point[axis_] && point[axis_] <= shape_.range[1] &&
           holds(across(axis_, point) - shape_.center, half_widths(point[axis_]));
  }

  Cover cover(const Bounds& box) const override {
    const Bounds part = box.clipped(bounds_);
    if (part.empty()) return Cover::outside;
    const Interval u = distances(part, axes_across(axis_)[0], shape_.center[0]);
    const Interval v = distances(part, axes_across(axis_)[1], shape_.center[1]);
    const Vec2 a = half_widths(part.low[axis_]), b = half_widths(part.high[axis_]);
    if (holds({u[1], v[1]}, {std::min(a[0], b[0]), std::min(a[1], b[1])}))
      return within(bounds_, box, Cover::inside);
    return holds({u[0], v[0]}, {std::max(a[0], b[0]), std::max(a[1], b[1])}) ? Cover::cut : Cover::outside;
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    Span span;
    if (!clip_to_slab(span, from, to, bounds_, axis_)) return {};
    if (elliptic() &&
        std::abs(cross(shape_.widths[0], shape_.widths[1])) > 1e-12 * dot(shape_.widths[0], shape_.widths[1]))
      return common({span}, searched_spans(from, to));
    return (elliptic() ? clip_to_cone(span, from, to) : clip_to_pyramid(span, from, to)) ? Spans{span}
                                                                                         : Spans{};
  }

  std::vector<Patch> patches() const override {
    const auto [base, top] = ends_of(bounds_, axis_);
    std::vector<Patch> patches{base, top};
    const double middle = bounds_.centre()[axis_];
    for (int face = 0; face < 4; ++face) {
      const int side = face / 2, axis = axes_across(axis_)[side];
      const auto [narrow, wide] = std::minmax(shape_.widths[0][side], shape_.widths[1][side]);
      Patch patch = ends_of(bounds_, axis)[face % 2];
      if (elliptic() || narrow != wide) {
        patch.at = lifted(axis_, shape_.center, middle) + half_widths(middle)[side] * patch.normal;
        patch = {Patch::Form::rod, bounds_, patch.at, patch.normal, wide};
      }
      patches.push_back(patch);
      if (narrow == wide || narrow == 0) continue;
      patch = {Patch::Form::tip, bounds_, patch.at, patch.normal, narrow};
      patch.extent.low[axis] = shape_.center[side] - narrow / 2;
      patch.extent.high[axis] = shape_.center[side] + narrow / 2;
      patches.push_back(patch);
    }
    return patches;
  }

  std::optional<Plate> plate() const override {
    return varies_[axis_] ? std::nullopt : std::optional(plate_across(bounds_, axis_));
  }

  std::optional<CentreLine> centre_line() const override {
    const auto& [first, last] = shape_.widths;
    if (!elliptic() || bounds_.flat(axis_) || first[0] != first[1] || last[0] != last[1]) return {};
    return CentreLine{
        {lifted(axis_, shape_.center, shape_.range[0]), lifted(axis_, shape_.center, shape_.range[1])},
        {first[0] / 2, last[0] / 2}};
  }

  double reach(const Vec3& direction) const override {
    const Vec2 sideways = across(axis_, direction);
    const auto at_end = [&](int end) {
      const double u = sideways[0] * shape_.widths[end][0] / 2, v = sideways[1] * shape_.widths[end][1] / 2;
      return dot(direction, lifted(axis_, shape_.center, shape_.range[end])) +
             (elliptic() ? std::hypot(u, v) : std::abs(u) + std::abs(v));
    };
    return std::max(at_end(0), at_end(1));
  }

 private:
  bool elliptic() const { return shape_.section == Frustum::Section::ellipse; }
  Vec2 half_widths(double position) const {
    return 0.5 * shape_.widths[0] + (position - shape_.range[0]) * slope_;
  }

  bool holds(const Vec2& offset, const Vec2& half) const {
    if (!elliptic()) return std::abs(offset[0]) < half[0] * limit_ && std::abs(offset[1]) < half[1] * limit_;
    return squared(offset[0] / half[0]) + squared(offset[1] / half[1]) < limit_;
  }

  Vec3 elliptic_normal(const Vec3& point) const {
    const Vec2 offset = across(axis_, point) - shape_.center, half = half_widths(point[axis_]);
    if (half[0] <= 0 || half[1] <= 0) return unit_vector(axis_, -slope_[0] - slope_[1]);
    const Vec2 rise{offset[0] / squared(half[0]), offset[1] / squared(half[1])};
    return lifted(axis_, rise,
                  -rise[0] * offset[0] * slope_[0] / half[0] - rise[1] * offset[1] * slope_[1] / half[1]);
  }

  bool clip_to_pyramid(Span& span, const Vec3& from, const Vec3& to) const {
    for (int face = 0; face < 4; ++face) {
      const int side = face / 2;
      const Vec3 outward = unit_vector(axes_across(axis_)[side], face % 2 * 2 - 1);
      const Vec3 normal = normalised(outward - unit_vector(axis_, slope_[side]));
      const Vec3 foot =
          lifted(axis_, shape_.center, shape_.range[0]) + shape_.widths[0][side] / 2 * limit_ * outward;
      if (!clip_to_half_space(span, from, to, normal, dot(normal, foot))) return false;
    }
    return true;
  }

  /// For ellipses of one form at every height. Lengths along v are scaled to make them circles.
  bool clip_to_cone(Span& span, const Vec3& from, const Vec3& to) const {
    const Vec2 mean = shape_.widths[0] + shape_.widths[1];
    Vec2 start = across(axis_, from) - shape_.center, step = across(axis_, to - from);
    start[1] *= mean[0] / mean[1];
    step[1] *= mean[0] / mean[1];
    const double radius = half_widths(from[axis_])[0], growth = slope_[0] * (to[axis_] - from[axis_]);
    return clip_to_quadric(span, dot(step, step) - squared(growth), dot(start, step) - radius * growth,
                           dot(start, start) - squared(radius) * limit_,
                           [&](double t) { return elliptic_normal(from + t * (to - from)); });
  }

  /// Otherwise the surface is a quartic, whose crossings are found by halving.
  Spans searched_spans(const Vec3& from, const Vec3& to) const {
    constexpr int steps = 32, halvings = 45;
    const auto inside = [&](double t) {
      const Vec3 point = from + t * (to - from);
      return holds(across(axis_, point) - shape_.center, half_widths(point[axis_]));
    };
    Span near;
    if (!clip_to_box(near, from, to, bounds_.grown(bounds_.rounding()))) return {};
    std::vector<Event> events{{near.enter.at}, {near.leave.at}};
    for (int step = 0; step < steps; ++step) {
      double low = std::lerp(near.enter.at, near.leave.at, 1.0 * step / steps);
      double high = std::lerp(near.enter.at, near.leave.at, (step + 1.0) / steps);
      const bool first = inside(low);
      if (first == inside(high)) continue;
      for (int i = 0; i < halvings; ++i) (inside((low + high) / 2) == first ? low : high) = (low + high) / 2;
      events.push_back({low, normalised(elliptic_normal(from + low * (to - from)))});
    }
    return spans_between(std::move(events), to - from, inside);
  }

  Frustum shape_;
  int axis_;
  double limit_;
  /// Of the half widths.
  Vec2 slope_{};
};

/// As `Transform::onto`, for a round body. Its roll goes by the direction's own components, so that `cover`
/// answers alike whichever axis is called x.
Transform onto_rod(const Vec3& origin, const Vec3& direction) {
  int least = 0;
  for (const int axis : {1, 2}) {
    if (std::abs(direction[axis]) < std::abs(direction[least]) - 1e-9) least = axis;
  }
  const Vec3 x = normalised(cross(unit_vector(least), direction)), y = cross(direction, x);
  Transform turn;
  for (int i = 0; i < 3; ++i) turn.rows[i] = {x[i], y[i], direction[i]};
  return Transform{.shift = origin}.after(turn);
}

}  // namespace

Solids solids_of(const Frustum& frustum, const Frame& frame) {
  const auto& [transform, slack] = frame;
  const auto& [first, last] = frustum.widths;
  const bool elliptic = frustum.section == Frustum::Section::ellipse;
  if (!elliptic && first == last && slack == 0) {
    return solids_of(Bounds{lifted(frustum.axis, frustum.center - 0.5 * first, frustum.range[0]),
                            lifted(frustum.axis, frustum.center + 0.5 * first, frustum.range[1])},
                     frame);
  }
  const int axis = transform.image_of(frustum.axis);
  const bool round = elliptic && first[0] == first[1] && last[0] == last[1];
  if (axis < 0 || (!round && !transform.square()))
    return {placed(std::make_shared<FrustumSolid>(frustum, slack), transform)};
  const Vec3 base = transform(lifted(frustum.axis, frustum.center, frustum.range[0]));
  const Vec3 top = transform(lifted(frustum.axis, frustum.center, frustum.range[1]));
  Frustum image{frustum.section, axis, {base[axis], top[axis]}, across(axis, base), frustum.widths};
  if (transform.image_of(axes_across(frustum.axis)[0]) != axes_across(axis)[0]) {
    for (Vec2& widths : image.widths) std::ranges::reverse(widths);
  }
  if (base[axis] > top[axis]) {
    std::ranges::reverse(image.range);
    std::ranges::reverse(image.widths);
  }
  return {std::make_shared<FrustumSolid>(image, slack)};
}

Solids solids_of(const Cone& cone, const Frame& frame) {
  const Vec3 from = frame.transform(cone.from), to = frame.transform(cone.to);
  const Transform along = onto_rod(from, normalised(to - from));
  const double first = 2 * cone.radii[0], last = 2 * cone.radii[1];
  Frustum upright{.range = {0, length(to - from)}, .widths = {{{first, first}, {last, last}}}};
  const int axis = along.image_of(2);
  if (axis < 0) return solids_of(upright, {along});
  upright = {
      .axis = axis, .range = {from[axis], to[axis]}, .center = across(axis, from), .widths = upright.widths};
  return solids_of(upright, {{}, frame.slack});
}

}  // namespace oth::geometry
