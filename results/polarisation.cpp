#include "results/polarisation.hpp"

#include <algorithm>
#include <numbers>

namespace oth {

Polarisation polarisation(const FarFieldSample& sample, double scale) {
  const Phasor j{0, 1};
  const double root = std::sqrt(scale * sample.admittance_ratio);
  const Phasor theta = j * root * sample.e_theta;
  const Phasor phi = j * root * sample.e_phi;
  const double power = std::norm(theta) + std::norm(phi);
  const double linear = std::abs(theta * theta + phi * phi);
  return {.total = std::sqrt(power),
          .theta = theta,
          .phi = phi,
          .major = std::sqrt((power + linear) / 2),
          .minor = std::sqrt(std::max(power - linear, 0.0) / 2),
          .rhcp = std::abs(theta + j * phi) / std::numbers::sqrt2,
          .lhcp = std::abs(theta - j * phi) / std::numbers::sqrt2};
}

}  // namespace oth
