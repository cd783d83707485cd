#pragma once

#include <array>
#include <cmath>

// Lengths are in metres and angles in degrees. An axis is 0, 1 or 2 for x, y, z.
namespace oth::geometry {

using Vec3 = std::array<double, 3>;
/// The two coordinates across an axis, in the order x, y, z: (y, z), (x, z) or (x, y).
using Vec2 = std::array<double, 2>;
using Interval = std::array<double, 2>;

/// The axes that a Vec2 refers to.
constexpr std::array<int, 2> axes_across(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }
constexpr Vec2 across(int axis, const Vec3& point) {
  return {point[axes_across(axis)[0]], point[axes_across(axis)[1]]};
}
/// The inverse of `across`, at a height on the axis.
constexpr Vec3 lifted(int axis, const Vec2& point, double height) {
  return {axis == 0 ? height : point[0], axis == 1 ? height : point[axis == 2],
          axis == 2 ? height : point[1]};
}
constexpr Vec3 unit_vector(int axis, double sign = 1) { return lifted(axis, {}, sign); }

/// The axis that a direction lies along, or -1.
constexpr int axis_of(const Vec3& direction) {
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] != 0 && across(axis, direction) == Vec2{}) return axis;
  }
  return -1;
}

/// Other folders get these with `using namespace geometry::vectors`.
inline namespace vectors {

constexpr Vec3 operator+(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
constexpr Vec3 operator-(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
constexpr Vec3 operator*(double s, const Vec3& a) { return {s * a[0], s * a[1], s * a[2]}; }
constexpr Vec2 operator+(const Vec2& a, const Vec2& b) { return {a[0] + b[0], a[1] + b[1]}; }
constexpr Vec2 operator-(const Vec2& a, const Vec2& b) { return {a[0] - b[0], a[1] - b[1]}; }
constexpr Vec2 operator*(double s, const Vec2& a) { return {s * a[0], s * a[1]}; }

constexpr double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
constexpr double dot(const Vec2& a, const Vec2& b) { return a[0] * b[0] + a[1] * b[1]; }
constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
constexpr double cross(const Vec2& a, const Vec2& b) { return a[0] * b[1] - a[1] * b[0]; }

template <std::size_t n>
double length(const std::array<double, n>& a) {
  return std::sqrt(dot(a, a));
}

/// Zero stays zero.
template <std::size_t n>
std::array<double, n> normalised(std::array<double, n> a) {
  const double size = length(a);
  for (double& component : a) component = size > 0 ? component / size : 0;
  return a;
}

}  // namespace vectors
}  // namespace oth::geometry
