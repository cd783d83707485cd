#include "tests/laws/frame.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "text/constants.hpp"

namespace oth::test {

deck::Vec3 Frame::point(const deck::Vec3& own) const {
  deck::Vec3 placed{};
  for (int axis = 0; axis < 3; ++axis) placed[axes[axis]] = position(axis, own[axis]);
  return placed;
}

deck::Vec3 Frame::vector(const deck::Vec3& own) const { return Frame{axes, signs}.point(own); }

bool Frame::mirrors() const {
  const bool cyclic = axes[1] == (axes[0] + 1) % 3;
  return cyclic != (signs[0] * signs[1] * signs[2] > 0);
}

std::string Frame::direction_name(int axis, int sign) const {
  return (sign * signs[axis] > 0 ? "+" : "-") + axis_name(axis);
}

std::string Frame::face_name(int axis, int end) const {
  return axis_name(axis) + ((end == 1) == (signs[axis] > 0) ? "max" : "min");
}

std::string Frame::point_text(const deck::Vec3& own) const { return list_text(point(own)); }

std::string Frame::range_text(int axis, double from, double to) const {
  const auto [low, high] = std::minmax({position(axis, from), position(axis, to)});
  return fmt::format("[{:.12g}, {:.12g}]", low, high);
}

std::string Frame::pair_text(int axis, const deck::Vec3& own) const {
  const auto [u, v] = deck::axes_across(axes[axis]);
  return fmt::format("[{:.12g}, {:.12g}]", point(own)[u], point(own)[v]);
}

std::string Frame::angles_text(const deck::Vec3& direction) const {
  const auto [x, y, z] = vector(direction);
  return fmt::format("{{theta: {:.13g}, phi: {:.13g}}}",
                     std::atan2(std::hypot(x, y), z) / deck::radians_per_degree,
                     std::atan2(y, x) / deck::radians_per_degree);
}

std::string list_text(const deck::Vec3& values) {
  return fmt::format("[{:.12g}, {:.12g}, {:.12g}]", values[0], values[1], values[2]);
}

}  // namespace oth::test
