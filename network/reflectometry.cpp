#include "network/reflectometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "network/mixed_mode.hpp"
#include "physics/requests.hpp"
#include "results/text.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

/// A Gaussian edge rises from 10% to 90% in this many standard deviations.
constexpr double deviations_per_rise = 2.5631;
constexpr int samples_per_rise = 8;
/// In rise times. The trace starts where the step is 1e-7 of its height.
constexpr int lead_in = 2;
/// In rise times, for a trace that is to end by itself.
constexpr double longest_usual_trace = 250;
/// In the reflection: a change that no longer counts, and an error that is 2% of the impedance.
constexpr double settled_change = 2e-3;
constexpr double largest_echo_error = 0.01;
/// In periods of the sweep's step. An echo that comes so late passes for an early one.
constexpr double latest_echo = 0.7;
constexpr std::size_t stencil_points = 8;
constexpr double most_spectrum_points = 1 << 16;

/// What one instrument sees: a reflection at each frequency of the sweep, against a fixed impedance.
struct Echo {
  std::string name;
  double ohms = 0;
  std::vector<Phasor> reflections;
};

/// `own` gives the reflection against `share` times the reference of the port, which may vary with frequency.
template <class Reflection>
Echo echo_of(std::string name, std::span<const FrequencyResults> sweep, int port, double share,
             const Reflection& own) {
  Echo echo{std::move(name), share * sweep[sweep.size() / 2].zin[port].reference};
  for (const FrequencyResults& results : sweep) {
    const Phasor reflection = own(results);
    const double step = InputImpedance{share * results.zin[port].reference, echo.ohms}.reflection().real();
    echo.reflections.push_back((reflection + step) / (1.0 + reflection * step));
  }
  return echo;
}

/// The ports, then the differential mode of each pair, then the common.
std::vector<Echo> echoes_of(const deck::Description& deck, std::span<const FrequencyResults> sweep) {
  std::vector<Echo> echoes;
  echoes.reserve(deck.ports.size() + 2 * deck.pairs.size());
  for (int port = 0; port < std::ssize(deck.ports); ++port) {
    echoes.push_back(
        echo_of("port " + model::quoted_name(deck.ports[port].name), sweep, port, 1,
                [&](const FrequencyResults& results) { return results.zin[port].reflection(); }));
  }
  for (const WaveKind kind : {WaveKind::differential, WaveKind::common}) {
    for (std::size_t pair = 0; pair < deck.pairs.size(); ++pair) {
      echoes.push_back(echo_of(fmt::format("pair {}", pair + 1), sweep, deck.pairs[pair].ports[0],
                               kind == WaveKind::common ? 0.5 : 2, [&](const FrequencyResults& results) {
                                 return mixed_s(deck, results, kind, kind)[pair][pair];
                               }));
    }
  }
  return echoes;
}

/// Interpolates by polynomials between the frequencies of a sweep and their negatives, at which a real
/// response has the conjugate values. So it also bridges the gap round zero.
class SpectrumInterpolator {
 public:
  /// The echoes are taken to come round about `delay`, whose phase is left out of the polynomials.
  SpectrumInterpolator(const std::vector<double>& hz, double delay) : delay_(delay) {
    nodes_.reserve(2 * hz.size());
    for (const double f : hz | std::views::reverse) nodes_.push_back(-f);
    nodes_.insert(nodes_.end(), hz.begin(), hz.end());
  }

  /// For each echo its value, and then what the outermost two nodes add to that, as a measure of its error.
  std::vector<Phasor> at(double hz, const std::vector<Echo>& echoes) const {
    const std::vector<std::size_t> stencil = stencil_round(hz);
    const std::size_t half = nodes_.size() / 2;
    std::vector<Phasor> values(2 * echoes.size());
    for (std::size_t n = 0; n < stencil.size(); ++n) {
      const std::size_t node = stencil[n];
      const Phasor turn = std::polar(1.0, deck::angular_frequency(nodes_[node] - hz) * delay_);
      const double weight = lagrange(hz, stencil, n);
      const double plainer = lagrange(hz, std::span(stencil).first(stencil.size() - 2), n);
      for (std::size_t e = 0; e < echoes.size(); ++e) {
        const std::vector<Phasor>& known = echoes[e].reflections;
        const Phasor value = turn * (node < half ? std::conj(known[half - 1 - node]) : known[node - half]);
        values[2 * e] += weight * value;
        values[2 * e + 1] += (weight - plainer) * value;
      }
    }
    return values;
  }

 private:
  /// From the inside out. Nodes that crowd beside a wide gap would magnify their errors in it, and are
  /// skipped.
  std::vector<std::size_t> stencil_round(double hz) const {
    auto right = std::upper_bound(nodes_.begin(), nodes_.end() - 1, hz);
    auto left = right - 1;
    const double spacing = 0.4 * (*right - *left);
    std::vector<std::size_t> stencil;
    const auto take = [&](auto node) { stencil.push_back(node - nodes_.begin()); };
    take(left);
    take(right);
    while (stencil.size() < stencil_points && *left - spacing >= nodes_.front()) {
      take(left = std::upper_bound(nodes_.begin(), left, *left - spacing) - 1);
      if (stencil.size() < stencil_points && *right + spacing <= nodes_.back())
        take(right = std::lower_bound(right, nodes_.end(), *right + spacing));
    }
    return stencil;
  }

  double lagrange(double hz, std::span<const std::size_t> stencil, std::size_t own) const {
    if (own >= stencil.size()) return 0;
    double weight = 1;
    for (const std::size_t node : stencil) {
      if (node != stencil[own]) weight *= (hz - nodes_[node]) / (nodes_[stencil[own]] - nodes_[node]);
    }
    return weight;
  }

  double delay_;
  std::vector<double> nodes_;
};

/// By time, and then as SpectrumInterpolator::at. The step is the integral of Im(S exp(jwt)) / (pi w) and a
/// constant, which follows since nothing comes back before the first time.
std::vector<std::vector<double>> step_responses(const std::vector<double>& hz,
                                                const std::vector<Echo>& echoes, double delay,
                                                const Tdr& tdr) {
  // The midpoint rule repeats the step after one over its spacing, which must lie far beyond the trace.
  const double for_sweep = std::min(2.0 * hz.size(), most_spectrum_points);
  const auto count = static_cast<int>(std::max(
      for_sweep, 8 * (tdr.seconds.back() - tdr.seconds.front()) * std::min(hz.back(), 2 / tdr.rise_time)));
  const double spacing = std::min(hz.back(), 2 / tdr.rise_time) / count;
  const SpectrumInterpolator interpolator(hz, delay);
  std::vector<std::vector<Phasor>> spectra(count);
  for (int k = 0; k < count; ++k) {
    const double spread = deck::angular_frequency((k + 0.5) * spacing) * tdr.rise_time / deviations_per_rise;
    spectra[k] = interpolator.at((k + 0.5) * spacing, echoes);
    for (Phasor& value : spectra[k]) value *= std::exp(-spread * spread / 2) / (std::numbers::pi * (k + 0.5));
  }
  std::vector<std::vector<double>> steps(tdr.seconds.size(), std::vector<double>(2 * echoes.size()));
#pragma omp parallel for schedule(static) if (steps.size() * spectra.size() > 100'000)
  for (std::size_t t = 0; t < steps.size(); ++t) {
    const double angle = deck::angular_frequency(spacing) * tdr.seconds[t];
    const Phasor turn = std::polar(1.0, angle);
    Phasor phase = std::polar(1.0, angle / 2);
    for (const std::vector<Phasor>& values : spectra) {
      for (std::size_t n = 0; n < values.size(); ++n)
        steps[t][n] += values[n].real() * phase.imag() + values[n].imag() * phase.real();
      phase *= turn;
    }
  }
  const std::vector<double> start = steps.front();
  for (std::vector<double>& values : steps) {
    for (std::size_t n = 0; n < values.size(); ++n) values[n] -= start[n];
  }
  return steps;
}

/// The time to the far end and back, as the energy in the model tells it at most of the frequencies solved.
/// A wave that is reflected there has stayed for both ways.
double echo_seconds(std::span<const FrequencyResults> sweep, std::size_t port) {
  std::vector<double> times;
  for (const FrequencyResults& results : sweep) {
    if (!results.solves.empty())
      times.push_back(2 * results.solves[port].dwell_seconds / (1 + std::norm(results.s[port][port])));
  }
  std::erase_if(times, [](double time) { return std::isnan(time); });
  std::ranges::sort(times);
  return times.empty() ? 0 : times[times.size() / 2];
}

/// How many samples there are up to the last at which any echo still changes.
std::size_t unsettled_samples(const std::vector<std::vector<double>>& steps) {
  for (std::size_t count = steps.size(); count > 0; --count) {
    for (std::size_t n = 0; n < steps.back().size(); n += 2) {
      if (std::abs(steps[count - 1][n] - steps.back()[n]) > settled_change) return count;
    }
  }
  return 0;
}

}  // namespace

Tdr reflectometry(const Model& model, std::span<const FrequencyResults> sweep) {
  const deck::Description& deck = model.description();
  const deck::TdrRequest& request = deck.outputs.tdr.value();
  const std::vector<double> hz = deck.all_frequencies();
  const double transit = model::transit_seconds(deck, model.scene(), model.mesh());
  Tdr tdr{.rise_time = request.rise_time.value_or(1 / hz.back())};
  const auto samples_until = [&](double seconds) {
    return static_cast<std::size_t>(std::ceil((seconds / tdr.rise_time + lead_in) * samples_per_rise)) + 1;
  };
  const double shortest = 2 * transit + lead_in * tdr.rise_time;
  const double longest =
      std::max(shortest, std::min(0.5 / model::widest_step(hz), longest_usual_trace * tdr.rise_time));
  tdr.seconds.resize(samples_until(request.duration.value_or(longest)));
  for (int t = 0; t < std::ssize(tdr.seconds); ++t)
    tdr.seconds[t] = (t - lead_in * samples_per_rise) * tdr.rise_time / samples_per_rise;

  const std::vector<Echo> echoes = echoes_of(deck, sweep);
  const auto steps = step_responses(hz, echoes, transit, tdr);
  if (!request.duration)
    tdr.seconds.resize(
        std::min(steps.size(), std::max(samples_until(shortest), unsettled_samples(steps) * 5 / 4)));

  for (std::size_t e = 0; e < echoes.size(); ++e) {
    const bool of_port = e < deck.ports.size();
    const bool differential = e < deck.ports.size() + deck.pairs.size();
    Tdr::Trace& trace = (of_port ? tdr.ports : differential ? tdr.differential : tdr.common).emplace_back();
    double error = 0;
    for (std::size_t t = 0; t < tdr.seconds.size(); ++t) {
      const double reflection = std::max(steps[t][2 * e], -1.0);
      trace.push_back(reflection < 1 - settled_change ? echoes[e].ohms * (1 + reflection) / (1 - reflection)
                                                      : std::nan(""));
      error = std::max(error, std::abs(steps[t][2 * e + 1]));
    }
    if (const double late = of_port ? echo_seconds(sweep, e) : 0;
        late * model::widest_step(hz) > latest_echo && tdr.fault.empty()) {
      tdr.fault = fmt::format(
          "the TDR of {} cannot be right, since its echoes take {:.2g} s. Sweep from {} in steps no larger",
          echoes[e].name, late, frequency_text(0.25 / late));
    }
    if (error > largest_echo_error && tdr.fault.empty()) {
      tdr.fault = fmt::format(
          "the TDR of {} cannot be right, since the gaps in the sweep leave its reflection uncertain by "
          "{:.2g}. "
          "Start at a lower frequency, and take more points",
          echoes[e].name, error);
    }
  }
  return tdr;
}

}  // namespace oth
