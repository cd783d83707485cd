#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

class BoxSolid final : public Solid {
 public:
  explicit BoxSolid(const Bounds& box) {
    bounds_ = box;
    varies_ = {};
    polygonal_ = box.flat_axes() < 2;
  }

  bool contains(const Vec3& point) const override { return bounds_.contains(point); }

  Cover cover(const Bounds& box) const override {
    return bounds_.meets(box) ? within(bounds_, box, Cover::inside) : Cover::outside;
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    Span span;
    return clip_to_box(span, from, to, bounds_) ? Spans{span} : Spans{};
  }

  std::vector<Patch> patches() const override {
    std::vector<Patch> patches;
    patches.reserve(6);
    for (int axis = 0; axis < 3; ++axis) {
      for (const Patch& end : ends_of(bounds_, axis)) {
        if (std::isfinite(end.extent.low[axis])) patches.push_back(end);
      }
    }
    return patches;
  }

  std::optional<Plate> plate() const override {
    int thinnest = 2;
    for (int axis = 1; axis >= 0; --axis)
      thinnest = bounds_.size(axis) < bounds_.size(thinnest) ? axis : thinnest;
    if (bounds_.flat_axes() > 1 || std::isinf(bounds_.size(thinnest))) return {};
    return plate_across(bounds_, thinnest);
  }

  std::optional<CentreLine> centre_line() const override {
    if (bounds_.flat_axes() < 2 || std::isinf(bounds_.longest())) return {};
    return CentreLine{{bounds_.low, bounds_.high}, {}, true};
  }
};

}  // namespace

std::array<Patch, 2> ends_of(const Bounds& box, int axis) {
  std::array<Patch, 2> ends;
  for (int end = 0; end < 2; ++end) {
    Patch& patch =
        ends[end] = {.extent = box, .normal = unit_vector(axis, 2 * end - 1), .width = box.size(axis)};
    patch.extent.low[axis] = patch.extent.high[axis] = (end == 0 ? box.low : box.high)[axis];
    for (int i = 0; i < 3; ++i) {
      const double low = patch.extent.low[i], high = patch.extent.high[i];
      patch.at[i] = std::isfinite(high - low) ? (low + high) / 2 : std::clamp(0.0, low, high);
    }
  }
  return ends;
}

Bounds without_rounding(Bounds box) {
  const double size = box.longest();
  for (int axis = 0; axis < 3; ++axis) {
    const double rounding = 1e-14 * std::abs(box.low[axis]) + 1e-15 * std::min(size, 1.0);
    if (box.size(axis) <= rounding) box.high[axis] = box.low[axis];
  }
  return box;
}

SolidPtr box_solid(const Bounds& box) { return std::make_shared<BoxSolid>(box); }

Solids solids_of(const Bounds& box, const Frame& frame) {
  const Transform& transform = frame.transform;
  if (transform.square()) return {box_solid(transform(box))};
  if (box.flat_axes() == 2 && std::isfinite(box.longest()))
    return solids_of(Wire{{box.low, box.high}}, frame);
  for (int axis = 0; axis < 3; ++axis) {
    if (transform.image_of(axis) < 0) continue;
    const auto [u, v] = axes_across(axis);
    const auto endless = [&](int a) { return std::isinf(box.low[a]) && std::isinf(box.high[a]); };
    if (endless(u) && endless(v)) return {box_solid(transform(box))};
    if (!box.flat(u) && !box.flat(v) && std::isfinite(box.longest()))
      return drawn_out(BoxSolid(box).extrusion(axis), 90, transform);
  }
  return {placed(box_solid(box), transform)};
}

}  // namespace oth::geometry
