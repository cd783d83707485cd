#include "results/polarisation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "results/text.hpp"
#include "text/constants.hpp"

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

std::array<Phasor, 2> circular_parts(const FarFieldSample& sample) {
  const Phasor turned{-sample.e_phi.imag(), sample.e_phi.real()};
  return {(sample.e_theta + turned) / std::numbers::sqrt2, (sample.e_theta - turned) / std::numbers::sqrt2};
}

std::array<Phasor, 2> ludwig_parts(const FarFieldSample& sample) {
  const double cosine = std::cos(sample.phi * deck::radians_per_degree);
  const double sine = std::sin(sample.phi * deck::radians_per_degree);
  return {cosine * sample.e_theta - sine * sample.e_phi, sine * sample.e_theta + cosine * sample.e_phi};
}

double axial_ratio_decibels(const FarFieldSample& sample) {
  const auto [right, left] = circular_parts(sample);
  const double major = std::abs(right) + std::abs(left);
  return major > 0 ? std::abs(amplitude_decibels((std::abs(right) - std::abs(left)) / major)) : std::nan("");
}

}  // namespace oth
