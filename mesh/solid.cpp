#include "mesh/solid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "mesh/imports/solids.hpp"

namespace oth::model {
namespace {

using deck::Vec2;

double squared(double x) { return x * x; }

/// The least and the greatest distance from `centre` to an interval of a box.
std::array<double, 2> reach(const Bounds& box, int axis, double centre) {
  const double below = centre - box.low[axis];
  const double above = box.high[axis] - centre;
  return {std::max(0.0, -std::min(below, above)), std::max(below, above)};
}

class EllipsoidSolid final : public Solid {
 public:
  EllipsoidSolid(const deck::Ellipsoid& shape, double slack) : centre_(shape.center) {
    for (int axis = 0; axis < 3; ++axis) weights_[axis] = 1 / (squared(shape.radii[axis]) * (1 + slack));
  }

  bool contains(const Vec3& point) const override {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) sum += weights_[axis] * squared(point[axis] - centre_[axis]);
    return sum < 1;
  }

  Cover cover(const Bounds& box) const override {
    double nearest = 0;
    double farthest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [least, most] = reach(box, axis, centre_[axis]);
      nearest += weights_[axis] * squared(least);
      farthest += weights_[axis] * squared(most);
    }
    return farthest < 1 ? Cover::inside : nearest < 1 ? Cover::cut : Cover::outside;
  }

  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    const double left = 1 - weights_[1] * squared(y - centre_[1]) - weights_[2] * squared(z - centre_[2]);
    for (std::size_t i = 0; i < xs.size(); ++i) {
      if (weights_[0] * squared(xs[i] - centre_[0]) < left) marks[i] = mark;
    }
  }

 private:
  Vec3 centre_;
  Vec3 weights_{};
};

class FrustumSolid final : public Solid {
 public:
  FrustumSolid(const deck::Frustum& shape, double slack)
      : shape_(shape), across_(deck::axes_across(shape.axis)), limit_(1 + slack) {}

  bool contains(const Vec3& point) const override {
    return holds(
        {std::abs(point[across_[0]] - shape_.center[0]), std::abs(point[across_[1]] - shape_.center[1])},
        half_widths(point[shape_.axis]));
  }

  Cover cover(const Bounds& box) const override {
    const auto u = reach(box, across_[0], shape_.center[0]);
    const auto v = reach(box, across_[1], shape_.center[1]);
    const Vec2 a = half_widths(box.low[shape_.axis]);
    const Vec2 b = half_widths(box.high[shape_.axis]);
    if (holds({u[1], v[1]}, {std::min(a[0], b[0]), std::min(a[1], b[1])})) return Cover::inside;
    return holds({u[0], v[0]}, {std::max(a[0], b[0]), std::max(a[1], b[1])}) ? Cover::cut : Cover::outside;
  }

  bool varies_along(int axis) const override {
    return axis != shape_.axis || shape_.widths[0] != shape_.widths[1];
  }

 private:
  Vec2 half_widths(double position) const {
    const double length = shape_.range[1] - shape_.range[0];
    const double t = length > 0 ? std::clamp((position - shape_.range[0]) / length, 0.0, 1.0) : 0;
    const auto& [first, last] = shape_.widths;
    return {(first[0] + t * (last[0] - first[0])) / 2, (first[1] + t * (last[1] - first[1])) / 2};
  }

  bool holds(const Vec2& offset, const Vec2& half) const {
    if (shape_.section == deck::Frustum::Section::rectangle) {
      return offset[0] < half[0] * limit_ && offset[1] < half[1] * limit_;
    }
    return squared(offset[0] / half[0]) + squared(offset[1] / half[1]) < limit_;
  }

  deck::Frustum shape_;
  std::array<int, 2> across_;
  double limit_;
};

class SlantedCone final : public Solid {
 public:
  explicit SlantedCone(const deck::Cone& shape)
      : shape_(shape),
        length_(std::hypot(shape.to[0] - shape.from[0], shape.to[1] - shape.from[1],
                           shape.to[2] - shape.from[2])),
        slope_((shape.radii[1] - shape.radii[0]) / length_) {
    for (int axis = 0; axis < 3; ++axis) direction_[axis] = (shape.to[axis] - shape.from[axis]) / length_;
  }

  bool contains(const Vec3& point) const override { return distance(point) <= 0; }

  Cover cover(const Bounds& box) const override {
    const double radius = std::sqrt(squared(box.size(0)) + squared(box.size(1)) + squared(box.size(2))) / 2;
    const double away = distance(box.centre());
    return away > radius ? Cover::outside : away < -radius ? Cover::inside : Cover::cut;
  }

  Bounds bounds() const {
    Bounds box;
    for (int axis = 0; axis < 3; ++axis) {
      const double spread = std::sqrt(std::max(0.0, 1 - squared(direction_[axis])));
      const double first = spread * shape_.radii[0];
      const double last = spread * shape_.radii[1];
      box.low[axis] = std::min(shape_.from[axis] - first, shape_.to[axis] - last);
      box.high[axis] = std::max(shape_.from[axis] + first, shape_.to[axis] + last);
    }
    return box;
  }

 private:
  /// Negative inside, and never larger in size than the true distance.
  double distance(const Vec3& point) const {
    double along = 0;
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      along += (point[axis] - shape_.from[axis]) * direction_[axis];
      square += squared(point[axis] - shape_.from[axis]);
    }
    const double radial = std::sqrt(std::max(0.0, square - squared(along)));
    return std::max({-along, along - length_, (radial - shape_.radii[0] - slope_ * along) * side_cosine_});
  }

  deck::Cone shape_;
  double length_;
  double slope_;
  double side_cosine_ = 1 / std::hypot(1.0, slope_);
  Vec3 direction_{};
};

/// The polygon's sides are filed in bands of v, so that a test meets only a few of them.
class PrismSolid final : public Solid {
 public:
  PrismSolid(const deck::Prism& shape, double slack)
      : axis_(shape.axis), across_(deck::axes_across(shape.axis)), corners_(shape.polygon) {
    Vec2 mean{};
    for (const Vec2& corner : corners_) mean = {mean[0] + corner[0], mean[1] + corner[1]};
    const auto count = static_cast<double>(corners_.size());
    // On a triangle this lowers the limit of each barycentric coordinate to -slack.
    for (Vec2& corner : corners_) {
      for (int i = 0; i < 2; ++i) corner[i] += 3 * slack * (corner[i] - mean[i] / count);
    }
    corners_.push_back(corners_.front());
    bounds_.low[axis_] = shape.range[0];
    bounds_.high[axis_] = shape.range[1];
    for (int i = 0; i < 2; ++i) {
      const auto [least, most] =
          std::ranges::minmax(corners_, {}, [i](const Vec2& corner) { return corner[i]; });
      bounds_.low[across_[i]] = least[i];
      bounds_.high[across_[i]] = most[i];
    }
    bands_.resize(std::clamp<std::size_t>(corners_.size() / 4, 1, 256));
    for (std::size_t side = 0; side + 1 < corners_.size(); ++side) {
      const auto [low, high] = std::minmax(corners_[side][1], corners_[side + 1][1]);
      for (int band = band_of(low); band <= band_of(high); ++band) bands_[band].push_back(side);
    }
  }

  const Bounds& bounds() const { return bounds_; }

  bool contains(const Vec3& point) const override {
    const double u = point[across_[0]];
    const double v = point[across_[1]];
    bool inside = false;
    for (const std::size_t side : bands_[band_of(v)]) {
      const Vec2& a = corners_[side];
      const Vec2& b = corners_[side + 1];
      if ((a[1] > v) != (b[1] > v) && u < a[0] + (v - a[1]) / (b[1] - a[1]) * (b[0] - a[0])) inside = !inside;
    }
    return inside;
  }

  Cover cover(const Bounds& box) const override {
    const Vec2 low{box.low[across_[0]], box.low[across_[1]]};
    const Vec2 high{box.high[across_[0]], box.high[across_[1]]};
    for (int band = band_of(low[1]); band <= band_of(high[1]); ++band) {
      for (const std::size_t side : bands_[band]) {
        if (crosses(corners_[side], corners_[side + 1], low, high)) return Cover::cut;
      }
    }
    return contains(box.centre()) ? Cover::inside : Cover::outside;
  }

  bool varies_along(int axis) const override { return axis != axis_; }

 private:
  int band_of(double v) const {
    const double height = bounds_.size(across_[1]);
    const auto count = static_cast<double>(bands_.size());
    const double band = height > 0 ? (v - bounds_.low[across_[1]]) / height * count : 0;
    return static_cast<int>(std::clamp(band, 0.0, count - 1));
  }

  static bool crosses(const Vec2& a, const Vec2& b, const Vec2& low, const Vec2& high) {
    for (int i = 0; i < 2; ++i) {
      if (std::max(a[i], b[i]) < low[i] || std::min(a[i], b[i]) > high[i]) return false;
    }
    const Vec2 normal{a[1] - b[1], b[0] - a[0]};
    return std::abs(normal[0] * (low[0] + high[0] - 2 * a[0]) + normal[1] * (low[1] + high[1] - 2 * a[1])) <=
           std::abs(normal[0]) * (high[0] - low[0]) + std::abs(normal[1]) * (high[1] - low[1]);
  }

  int axis_;
  std::array<int, 2> across_;
  std::vector<Vec2> corners_;
  Bounds bounds_;
  std::vector<std::vector<std::size_t>> bands_;
};

struct MakeOutline {
  double slack;

  Outline operator()(const deck::Box& box) const { return {nullptr, {box.from, box.to}, {true, true, true}}; }

  Outline operator()(const deck::Wire& wire) const {
    Bounds bounds{wire.points.front(), wire.points.front()};
    for (const Vec3& point : wire.points) bounds = bounds.joined({point, point});
    return {nullptr, bounds, {}};
  }

  Outline operator()(const deck::Ellipsoid& shape) const {
    Outline outline{std::make_unique<EllipsoidSolid>(shape, slack)};
    for (int axis = 0; axis < 3; ++axis) {
      outline.bounds.low[axis] = shape.center[axis] - shape.radii[axis] * (1 + slack);
      outline.bounds.high[axis] = shape.center[axis] + shape.radii[axis] * (1 + slack);
    }
    return outline;
  }

  Outline operator()(const deck::Cone& cone) const {
    for (int axis = 0; axis < 3; ++axis) {
      const auto [u, v] = deck::axes_across(axis);
      const double length = cone.to[axis] - cone.from[axis];
      if (std::hypot(cone.to[u] - cone.from[u], cone.to[v] - cone.from[v]) > 1e-12 * std::abs(length))
        continue;
      const double first = 2 * cone.radii[length < 0];
      const double last = 2 * cone.radii[length > 0];
      return (*this)(deck::Frustum{
          .axis = axis,
          .range = {std::min(cone.from[axis], cone.to[axis]), std::max(cone.from[axis], cone.to[axis])},
          .center = {cone.from[u], cone.from[v]},
          .widths = {{{first, first}, {last, last}}}});
    }
    auto solid = std::make_unique<SlantedCone>(cone);
    const Bounds bounds = solid->bounds();
    return {std::move(solid), bounds};
  }

  Outline operator()(const deck::Polyhedron& shape) const {
    return {make_polyhedron_solid(*shape.surface), {shape.surface->bounds.from, shape.surface->bounds.to}};
  }

  Outline operator()(const deck::Voxels& voxels) const { return {nullptr, {voxels.box.from, voxels.box.to}}; }

  Outline operator()(const deck::Prism& prism) const {
    auto solid = std::make_unique<PrismSolid>(prism, slack);
    const Bounds bounds = solid->bounds();
    return {std::move(solid), bounds, {prism.axis == 0, prism.axis == 1, prism.axis == 2}};
  }

  Outline operator()(const deck::Frustum& shape) const {
    Outline outline{std::make_unique<FrustumSolid>(shape, slack)};
    outline.flat_faces[shape.axis] = true;
    outline.bounds.low[shape.axis] = shape.range[0];
    outline.bounds.high[shape.axis] = shape.range[1];
    for (int i = 0; i < 2; ++i) {
      const double half = std::max(shape.widths[0][i], shape.widths[1][i]) / 2 * (1 + slack);
      outline.bounds.low[deck::axes_across(shape.axis)[i]] = shape.center[i] - half;
      outline.bounds.high[deck::axes_across(shape.axis)[i]] = shape.center[i] + half;
    }
    return outline;
  }
};

}  // namespace

void Solid::mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const {
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (contains({xs[i], y, z})) marks[i] = mark;
  }
}

Outline outline_of(const deck::Shape& shape, double slack) { return std::visit(MakeOutline{slack}, shape); }

Cover Piece::cover(const Bounds& box) const {
  if (box.low == box.high) return contains(box.low) ? Cover::inside : Cover::outside;
  const Bounds common = bounds.clipped(box);
  if (common.empty()) return Cover::outside;
  const Cover curved =
      solid ? solid->cover(common.moved({-offset[0], -offset[1], -offset[2]})) : Cover::inside;
  return curved == Cover::inside && !bounds.contains(box) ? Cover::cut : curved;
}

}  // namespace oth::model
