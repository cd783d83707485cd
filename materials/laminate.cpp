#include "materials/laminate.hpp"

#include <numeric>
#include <tuple>

namespace oth::deck {
namespace {

using Phasor = std::complex<double>;

/// In skin depths. A thicker foil has no shunt to speak of.
constexpr double thickest_leaky_foil = 6;

/// The voltage and the current at the first layer, for a unit voltage and no current behind the last.
std::array<Phasor, 2> open_circuit(const Laminate& layers) {
  Phasor voltage = 1, current;
  for (auto n = std::ssize(layers) - 1; n >= 0; --n) {
    if (layers[n].decay == 0.0) continue;
    Phasor across = layers[n].decay * layers[n].thickness;
    if (across.real() > opaque_depth) across *= opaque_depth / across.real();
    const Phasor own = layers[n].mu / layers[n].decay;
    std::tie(voltage, current) = std::pair(voltage * std::cosh(across) + own * current * std::sinh(across),
                                           current * std::cosh(across) + voltage / own * std::sinh(across));
  }
  return {voltage, current};
}

/// One part of a T may have a gain, so all its parts are shared alike.
ByLayer shared_by_conductance(const Laminate& layers, Phasor whole) {
  ByLayer shares{};
  for (std::size_t n = 0; n < layers.size(); ++n) {
    if (layers[n].decay != 0.0)
      shares[n] = std::abs(layers[n].decay * layers[n].decay / layers[n].mu) * layers[n].thickness;
  }
  const Phasor sum = std::reduce(shares.begin(), shares.end());
  for (Phasor& share : shares) share *= whole / sum;
  return shares;
}

}  // namespace

Phasor tanh_over(Phasor decay, double depth) {
  return decay.real() * depth > opaque_depth ? 1 : std::tanh(decay * depth);
}

/// Each layer is a line that ends in the impedance under it, which has the current that gets through.
ByLayer surface_impedance(const Laminate& layers) {
  ByLayer parts{};
  for (auto n = std::ssize(layers) - 1; n >= 0; --n) {
    const auto& [decay, mu, thickness, roughness] = layers[n];
    if (decay == 0.0) continue;
    const Phasor own = mu / decay, end = std::reduce(parts.begin(), parts.end());
    const Phasor tanh = tanh_over(decay, thickness), step = 1.0 + end / own * tanh;
    const double through = std::abs(1.0 - tanh * tanh) / std::norm(step);
    for (Phasor& under : parts) under *= through;
    parts[n] = roughness * ((end + own * tanh) / step - through * end);
  }
  return parts;
}

ByLayer arm_of_foil(const Laminate& layers) {
  double skin_depths = 0, roughness = 1;
  for (const Lamina& layer : layers) {
    if (skin_depths == 0) roughness = layer.roughness;
    skin_depths += layer.decay.real() * layer.thickness;
  }
  if (skin_depths > thickest_leaky_foil) return surface_impedance(layers);
  const auto [voltage, current] = open_circuit(layers);
  return shared_by_conductance(layers, roughness * (voltage - 1.0) / current);
}

ByLayer shunt_of_foil(const Laminate& layers) {
  return shared_by_conductance(layers, open_circuit(layers)[1]);
}

}  // namespace oth::deck
