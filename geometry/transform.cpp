#include "geometry/transform.hpp"

#include <numbers>

namespace oth::geometry {
namespace {

/// Makes exact what misses an axis only by rounding.
Transform squared_up(Transform transform) {
  for (Vec3& row : transform.rows) {
    for (double& entry : row) entry = std::abs(entry) < 1e-12 ? 0 : entry;
    if (const int axis = axis_of(row); axis >= 0) row[axis] = std::copysign(1.0, row[axis]);
  }
  return transform;
}

double largest_finite(const Vec3& a, const Vec3& b) {
  double largest = 0;
  for (const double x : {a[0], a[1], a[2], b[0], b[1], b[2]})
    largest = std::isfinite(x) ? std::max(largest, std::abs(x)) : largest;
  return largest;
}

struct MotionTransform {
  Transform operator()(const Vec3& move) const { return {.shift = move}; }

  Transform operator()(const Mirror& mirror) const {
    Transform transform{.shift = unit_vector(mirror.axis, 2 * mirror.position)};
    transform.rows[mirror.axis][mirror.axis] = -1;
    return transform;
  }

  Transform operator()(const Rotation& rotation) const {
    const Vec3 axis = normalised(rotation.axis);
    const double angle = std::remainder(rotation.angle, 360) * std::numbers::pi / 180;
    Transform transform;
    for (int i = 0; i < 3; ++i) {
      transform.rows[i] = unit_vector(i, std::cos(angle)) + std::sin(angle) * cross(unit_vector(i), axis) +
                          (1 - std::cos(angle)) * axis[i] * axis;
    }
    transform.shift = rotation.about;
    return transform.after({.shift = -1 * rotation.about});
  }
};

}  // namespace

double decimal_scale(double largest) {
  return std::pow(10.0, 12 - std::floor(std::log10(std::max(largest, 1e-200))));
}

Transform Transform::onto(const Vec3& origin, const Vec3& direction) {
  const auto nearest = std::ranges::max_element(direction, {}, [](double x) { return std::abs(x); });
  const Vec3 next = unit_vector(static_cast<int>(nearest - direction.begin() + 1) % 3);
  const Vec3 x = normalised(next - dot(next, direction) * direction), y = cross(direction, x);
  Transform transform{.shift = origin};
  for (int i = 0; i < 3; ++i) transform.rows[i] = {x[i], y[i], direction[i]};
  return squared_up(transform);
}

Vec3 Transform::operator()(const Vec3& point) const { return (*this)(Bounds{point, point}).low; }

Bounds Transform::operator()(const Bounds& box) const {
  Bounds image{shift, shift};
  for (int i = 0; i < 3; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const double share = rows[i][axis];
      if (share == 0) continue;
      image.low[i] += share * (share > 0 ? box.low : box.high)[axis];
      image.high[i] += share * (share > 0 ? box.high : box.low)[axis];
    }
    const bool square = axis_of(rows[i]) >= 0;
    if (square && shift[i] == 0) continue;
    for (const auto& [end, source] : {std::pair(&image.low[i], box.low), {&image.high[i], box.high}}) {
      const double scale =
          decimal_scale(square ? largest_finite({*end, shift[i]}, {}) : largest_finite(source, shift));
      *end = std::round(*end * scale) / scale + 0.0;
    }
  }
  return image;
}

Transform Transform::after(const Transform& first) const {
  Transform both{.shift = turned(first.shift) + shift};
  const double noise = 1e-14 * largest_finite(first.shift, shift);
  for (int i = 0; i < 3; ++i) {
    both.rows[i] = first.turned_back(rows[i]);
    if (std::abs(both.shift[i]) < noise) both.shift[i] = 0;
  }
  return squared_up(both);
}

Transform Placement::transform(std::int64_t copy) const {
  Transform all;
  for (const Motion& motion : motions) all = std::visit(MotionTransform{}, motion).after(all);
  if (copy == 0) return all;
  const auto times = static_cast<double>(copy);
  if (const auto& turn = repeat.rotation)
    all = MotionTransform{}(Rotation{turn->axis, times * turn->angle, turn->about}).after(all);
  Vec3 move = times * repeat.step;
  for (int axis = 0; axis < 3 && !repeat.series; copy /= repeat.count[axis++])
    move[axis] = static_cast<double>(copy % repeat.count[axis]) * repeat.step[axis];
  return Transform{.shift = move}.after(all);
}

}  // namespace oth::geometry
