#include "physics/layered_wave.hpp"

#include <algorithm>

namespace oth::model {

using namespace std::complex_literals;

Phasor WaveLine::series(Phasor mu_along, Phasor eps_across) const {
  return k_ * mu_along - (tm_ && lateral_ != 0.0 ? lateral_ * lateral_ / (k_ * eps_across) : 0);
}

Phasor WaveLine::shunt(Phasor eps_along, Phasor mu_across) const {
  return k_ * eps_along - (tm_ ? 0 : lateral_ * lateral_ / (k_ * mu_across));
}

Phasor WaveLine::normal_wavenumber(const Medium& medium) const {
  return decaying_root(k_ * k_ * medium.eps * medium.mu - lateral_ * lateral_);
}

WaveLine::State WaveLine::forward_wave(const Medium& medium) const {
  const Phasor normal = normal_wavenumber(medium);
  return tm_ ? State{normal, k_ * medium.eps} : State{k_ * medium.mu, normal};
}

void WaveLine::add_exact(const Medium& medium, double length) {
  const Phasor normal = normal_wavenumber(medium);
  // Nothing gets through 200 nepers, and more would overflow.
  const Phasor angle{normal.real() * length, std::max(normal.imag() * length, -200.0)};
  const Phasor sine = std::abs(angle) < 1e-8 ? length : std::sin(angle) / normal;
  const Phasor cosine = std::cos(angle);
  sections_.push_back(
      {cosine, 1i * series(medium.mu, medium.eps) * sine, 1i * shunt(medium.eps, medium.mu) * sine, cosine});
}

void WaveLine::add_series(Phasor impedance) { sections_.push_back({1, 1i * impedance, 0, 1}); }

void WaveLine::add_shunt(Phasor admittance) { sections_.push_back({1, 0, 1i * admittance, 1}); }

std::vector<WaveLine::State> WaveLine::solve(const State& start, const State& end) const {
  // Backwards the wanted solution grows, so this is stable. Each state is scaled to 1, and its growth kept.
  std::vector<State> states(sections_.size() + 1, end);
  std::vector<double> growth(sections_.size());
  for (std::size_t i = sections_.size(); i-- > 0;) {
    const auto& [a, b, c, d] = sections_[i];
    const auto& [v, current] = states[i + 1];
    const State before{a * v + b * current, c * v + d * current};
    growth[i] = std::abs(before.voltage) + std::abs(before.current);
    states[i] = {before.voltage / growth[i], before.current / growth[i]};
  }
  Phasor scale = 2.0 / (states[0].voltage + states[0].current * start.voltage / start.current);
  for (std::size_t i = 0; i < states.size(); ++i) {
    states[i] = {states[i].voltage * scale, states[i].current * scale};
    if (i < growth.size()) scale /= growth[i];
  }
  std::vector<State> tapped;
  tapped.reserve(taps_.size());
  for (const std::size_t tap : taps_) tapped.push_back(states[tap]);
  return tapped;
}

}  // namespace oth::model
