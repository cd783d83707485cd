#include "network/s_parameters.hpp"

#include <algorithm>
#include <cmath>

#include "blas/dense.hpp"
#include "blas/errors.hpp"
#include "mesh/messages.hpp"
#include "network/checks.hpp"
#include "physics/model.hpp"

namespace oth {
namespace {

/// Every port in every solve, at its reference plane, and the impedance to which its waves are normalised.
struct PortStates {
  std::vector<std::vector<Terminal>> by_solve;
  std::vector<Phasor> references;

  PortStates(const deck::Description& deck, const FrequencyResults& results) {
    for (std::size_t port = 0; port < deck.ports.size(); ++port) {
      by_solve.push_back(results.solves.at(port).terminals);
      references.emplace_back(deck.ports[port].impedance);
    }
    for (const PortMode& mode : results.modes) {
      if (!deck.ports[mode.port].wave->renormalize) references[mode.port] = mode.impedance;
      const Phasor cosine = std::cos(mode.deembedded_phase);
      const Phasor sine = Phasor(0, 1) * std::sin(mode.deembedded_phase);
      for (std::vector<Terminal>& terminals : by_solve) {
        const auto [voltage, current] = terminals[mode.port];
        terminals[mode.port] = {cosine * voltage - sine * mode.impedance * current,
                                cosine * current - sine * voltage / mode.impedance};
      }
    }
  }

  /// By port and solve: the waves that go in for a `sense` of 1, and those that come out for -1.
  HostMatrix waves(double sense) const {
    const int ports = static_cast<int>(references.size());
    HostMatrix matrix(ports, ports);
    for (int port = 0; port < ports; ++port) {
      for (int solve = 0; solve < ports; ++solve) {
        const auto [voltage, current] = by_solve[solve][port];
        matrix(port, solve) =
            (voltage + sense * references[port] * current) / (2.0 * std::sqrt(references[port]));
      }
    }
    return matrix;
  }
};

/// S solves B = S A over all the solves, so it does not matter how well an idle port is matched.
void add_port_parameters(const deck::Description& deck, FrequencyResults& results) {
  const int ports = static_cast<int>(deck.ports.size());
  if (ports == 0) return;
  results.modes = results.solves.front().modes;
  const PortStates states(deck, results);
  const HostMatrix out = states.waves(-1);
  HostMatrix per_wave_in(ports, ports);
  try {
    per_wave_in = inverse(states.waves(1));
  } catch (const SingularMatrix&) {
    std::ranges::fill(per_wave_in.values, Complex{std::nan("")});
    results.faults.push_back("a port has no field at " + model::frequency_text(results.hz) +
                             ", so there are no S-parameters");
  }
  results.s.assign(ports, std::vector<Phasor>(ports));
  for (int driven = 0; driven < ports; ++driven) {
    for (int port = 0; port < ports; ++port) {
      for (int solve = 0; solve < ports; ++solve)
        results.s[port][driven] += to_std(out(port, solve) * per_wave_in(solve, driven));
    }
    const Phasor reflection = results.s[driven][driven];
    const Terminal& own = states.by_solve[driven][driven];
    results.zin.push_back({results.modes.empty()
                               ? own.voltage / own.current
                               : states.references[driven] * (1.0 + reflection) / (1.0 - reflection),
                           std::abs(states.references[driven])});
  }
  for (const PortMode& mode : results.modes) {
    if (!mode.cut_off) continue;
    results.warnings.push_back("port " + model::quoted_name(deck.ports[mode.port].name) +
                               " is cut off below " + model::frequency_text(mode.cutoff_hz) +
                               ", where its S-parameters carry no power");
  }
}

void add_feed_parameters(const deck::Description& deck, FrequencyResults& results) {
  for (std::size_t feed = 0; feed < deck.feeds.size(); ++feed) {
    const SolveResults& solve = results.solves.front();
    const Terminal& terminal = solve.terminals[feed];
    results.zin.push_back({terminal.voltage / terminal.current, deck.feeds[feed].impedance});
    if (solve.point_voltages.empty()) continue;
    std::vector<Phasor>& coupling = results.coupling.emplace_back();
    for (const Phasor& voltage : solve.point_voltages) {
      coupling.push_back(terminal.voltage == 0.0 ? 0 : voltage / terminal.voltage);
    }
  }
}

/// Three voltages along a line give its propagation factor, and so the two waves at the first point.
void add_point_parameters(FrequencyResults& results) {
  const SolveResults& solve = results.solves.front();
  if (solve.point_voltages.empty()) return;
  if (solve.point_voltages[0] == 0.0) {
    results.faults.emplace_back("point 1 has no voltage, so the points give no S-parameters");
    return;
  }
  const auto [before, after] = solve.beside_first_point;
  const Phasor half_sum = (before + after) / (2.0 * solve.point_voltages[0]);
  Phasor g = half_sum + std::sqrt(half_sum * half_sum - 1.0);
  if (g.imag() < 0) g = 1.0 / g;
  const Phasor scale = 1.0 / (g * g) - g * g;
  const Phasor forward = (after / g - before * g) / scale;
  results.point_s.push_back((before / g - after * g) / scale / forward);
  for (std::size_t point = 1; point < solve.point_voltages.size(); ++point) {
    results.point_s.push_back(solve.point_voltages[point] / forward);
  }
}

}  // namespace

analysis::PortWaves analysis::port_waves(const deck::Description& deck, const std::vector<PortMode>& modes,
                                         std::vector<std::vector<Terminal>> terminals) {
  FrequencyResults results{.modes = modes};
  for (std::vector<Terminal>& own : terminals) results.solves.emplace_back().terminals = std::move(own);
  const PortStates states(deck, results);
  return {states.waves(1), states.waves(-1)};
}

FrequencyResults combine(const Model& model, double hz, std::vector<SolveResults> solves) {
  const deck::Description& deck = model.description();
  FrequencyResults results{.hz = hz, .solves = std::move(solves)};
  const auto gather = [](const std::vector<std::string>& own, std::vector<std::string>& all) {
    for (const std::string& text : own) {
      if (std::ranges::find(all, text) == all.end()) all.push_back(text);
    }
  };
  for (const SolveResults& solve : results.solves) {
    gather(solve.warnings, results.warnings);
    gather(solve.faults, results.faults);
  }
  add_port_parameters(deck, results);
  add_feed_parameters(deck, results);
  add_point_parameters(results);
  analysis::check_network(model, results);
  // A failed solve is reported as that, and not by all that follows from it.
  if (std::ranges::any_of(results.solves,
                          [](const SolveResults& solve) { return !solve.report.converged(); })) {
    results.warnings.clear();
    results.faults.clear();
  }
  return results;
}

}  // namespace oth
