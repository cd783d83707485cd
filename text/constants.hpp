#pragma once

#include <numbers>

namespace oth::deck {

inline constexpr double speed_of_light = 2.99792458e8;
inline constexpr double mu0 = 4e-7 * std::numbers::pi;
inline constexpr double eps0 = 1 / (mu0 * speed_of_light * speed_of_light);
inline constexpr double eta0 = mu0 * speed_of_light;

inline constexpr double radians_per_degree = std::numbers::pi / 180;

constexpr double angular_frequency(double hz) { return 2 * std::numbers::pi * hz; }

}  // namespace oth::deck
