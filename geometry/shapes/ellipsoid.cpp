#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

class EllipsoidSolid final : public Solid {
 public:
  EllipsoidSolid(const Ellipsoid& shape, double slack) : centre_(shape.center), radii_(shape.radii) {
    for (int axis = 0; axis < 3; ++axis) weights_[axis] = 1 / (squared(radii_[axis]) * (1 + slack));
    bounds_ = {centre_ - (1 + slack) * radii_, centre_ + (1 + slack) * radii_};
  }

  bool contains(const Vec3& point) const override {
    return dot(weighted(point - centre_), point - centre_) < 1;
  }

  Cover cover(const Bounds& box) const override {
    double nearest = 0, farthest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [least, most] = distances(box, axis, centre_[axis]);
      nearest += weights_[axis] * squared(least);
      farthest += weights_[axis] * squared(most);
    }
    return farthest < 1 ? Cover::inside : nearest < 1 ? Cover::cut : Cover::outside;
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    const Vec3 start = from - centre_, step = to - from;
    Span span;
    const bool met = clip_to_quadric(span, dot(weighted(step), step), dot(weighted(start), step),
                                     dot(weighted(start), start) - 1,
                                     [&](double t) { return weighted(start + t * step); });
    return met ? Spans{span} : Spans{};
  }

  std::vector<Patch> patches() const override {
    std::vector<Patch> patches;
    for (int pole = 0; pole < 6; ++pole) {
      const Vec3 normal = unit_vector(pole / 2, pole % 2 * 2 - 1);
      patches.push_back(
          {Patch::Form::ball, bounds_, centre_ + radii_[pole / 2] * normal, normal, 2 * radii_[pole / 2]});
    }
    return patches;
  }

  double reach(const Vec3& direction) const override {
    return dot(direction, centre_) +
           std::hypot(direction[0] * radii_[0], direction[1] * radii_[1], direction[2] * radii_[2]);
  }

  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    const double left = 1 - weights_[1] * squared(y - centre_[1]) - weights_[2] * squared(z - centre_[2]);
    for (std::size_t i = 0; i < xs.size(); ++i) {
      if (weights_[0] * squared(xs[i] - centre_[0]) < left) marks[i] = mark;
    }
  }

 private:
  Vec3 weighted(const Vec3& v) const { return {weights_[0] * v[0], weights_[1] * v[1], weights_[2] * v[2]}; }

  Vec3 centre_;
  Vec3 radii_;
  Vec3 weights_{};
};

}  // namespace

Solids solids_of(const Ellipsoid& ellipsoid, const Frame& frame) {
  const auto& [transform, slack] = frame;
  const bool round = std::ranges::count(ellipsoid.radii, ellipsoid.radii[0]) == 3;
  if (!round && !transform.square())
    return {placed(std::make_shared<EllipsoidSolid>(ellipsoid, slack), transform)};
  Ellipsoid image{transform(ellipsoid.center), ellipsoid.radii};
  for (int axis = 0; axis < 3 && !round; ++axis)
    image.radii[transform.image_of(axis)] = ellipsoid.radii[axis];
  return {std::make_shared<EllipsoidSolid>(image, slack)};
}

}  // namespace oth::geometry
