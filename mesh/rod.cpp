#include "mesh/rod.hpp"

#include <numbers>

namespace oth::model {

std::array<Vec3, 8> Rod::spokes() const {
  const Vec3 axis = normalised(span());
  Vec3 aside{};
  aside[std::ranges::min_element(axis, {}, [](double part) { return std::abs(part); }) - axis.begin()] = 1;
  const Vec3 first = normalised(cross(axis, aside));
  const Vec3 second = cross(axis, first);
  std::array<Vec3, 8> result{};
  for (int n = 0; n < 8; ++n) {
    const double angle = (n + 0.5) * std::numbers::pi / 4;
    result[n] = std::cos(angle) * first + std::sin(angle) * second;
  }
  return result;
}

}  // namespace oth::model
