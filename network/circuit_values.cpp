#include "network/circuit_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "physics/requests.hpp"
#include "results/run_results.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

constexpr double absent = std::numeric_limits<double>::quiet_NaN();
/// Of an impedance. A smaller resistance is the rounding of a lossless model.
constexpr double least_resistance = 1e-9;
/// How many times a resistance must exceed what the error of S may do to it.
constexpr double resistance_margin = 10;
/// In tolerances of the solver. The phase of a weaker wave is uncertain by over 0.01 radians.
constexpr double least_phased_wave = 100;
constexpr double largest_phase_step = std::numbers::pi / 2;

/// An interpolated frequency gets the lesser of those solved on either side, since one may be a resonance.
std::vector<double> longest_dwells(std::span<const FrequencyResults> sweep) {
  std::vector<double> dwells(sweep.size(), HUGE_VAL);
  for (const bool upwards : {true, false}) {
    double last = HUGE_VAL;
    for (std::size_t step = 0; step < sweep.size(); ++step) {
      const std::size_t n = upwards ? step : sweep.size() - 1 - step;
      if (!sweep[n].solves.empty())
        last = std::ranges::max_element(sweep[n].solves, {}, &SolveResults::dwell_seconds)->dwell_seconds;
      dwells[n] = std::min(dwells[n], last);
    }
  }
  return dwells;
}

}  // namespace

std::vector<Phasor> active_s(const deck::Drive& drive, const FrequencyResults& results) {
  std::vector<Phasor> active(results.s.size(), {absent, absent});
  for (std::size_t port = 0; port < active.size(); ++port) {
    if (drive.weights[port] == 0.0) continue;
    Phasor out;
    for (std::size_t in = 0; in < active.size(); ++in) out += results.s[port][in] * drive.weights[in];
    active[port] = out / drive.weights[port];
  }
  return active;
}

std::vector<SeriesEquivalent> series_equivalents(const deck::Description& deck,
                                                 const FrequencyResults& results, double s_error) {
  const double w = deck::angular_frequency(results.hz);
  std::vector<SeriesEquivalent> all(results.zin.size(), {absent, absent, absent});
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (n < deck.ports.size() && normalised_to_mode(deck.ports[n])) continue;
    const auto [z, reference] = results.zin[n];
    if (z.imag() > 0) all[n].henries = z.imag() / w;
    if (z.imag() < 0) all[n].farads = -1 / (w * z.imag());
    const double blur = results.solves.empty() ? s_error * std::norm(z + reference) / (2 * reference) : 0;
    if (z.real() > std::max(resistance_margin * blur, least_resistance * std::abs(z)))
      all[n].q = std::abs(z.imag()) / z.real();
  }
  return all;
}

GroupDelay::GroupDelay(const Model& model, std::span<const FrequencyResults> sweep)
    : sweep_(sweep),
      transit_seconds_(model::transit_seconds(model.description(), model.scene(), model.mesh())),
      least_wave_(std::max(least_phased_wave * model.description().solver.tolerance,
                           model.description().adaptive_sweep.value_or(0))),
      dwell_seconds_(longest_dwells(sweep)) {}

double GroupDelay::operator()(std::size_t frequency, int out, int in) const {
  return (*this)(frequency, [&](std::size_t n) { return sweep_[n].s[out][in]; }, out == in);
}

double GroupDelay::operator()(std::size_t frequency, const std::function<Phasor(std::size_t)>& wave_at,
                              bool reflection) const {
  const Phasor own = wave_at(frequency);
  // The slope to each side is weighted by its nearness, which is exact for a parabola.
  double sum = 0;
  double weights = 0;
  for (const std::size_t other : {frequency - 1, frequency + 1}) {
    if (other >= sweep_.size()) continue;
    const Phasor beside = wave_at(other);
    const double step = sweep_[other].hz - sweep_[frequency].hz;
    const double turn = std::arg(beside * std::conj(own));
    const double dwell = std::max(dwell_seconds_[frequency], dwell_seconds_[other]);
    if (!(std::min(std::abs(own), std::abs(beside)) > least_wave_) || std::abs(turn) > largest_phase_step ||
        std::abs(step) * transit_seconds_ * (reflection ? 2 : 1) > 0.5 ||
        deck::angular_frequency(std::abs(step)) * dwell > largest_phase_step) {
      return absent;
    }
    sum -= turn / deck::angular_frequency(step) / std::abs(step);
    weights += 1 / std::abs(step);
  }
  return weights > 0 ? sum / weights : absent;
}

}  // namespace oth
