#include "network/checks.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "deck/conventions.hpp"
#include "physics/checks.hpp"
#include "physics/source.hpp"

namespace oth::analysis {
namespace {

/// How far a result may be from passive before rounding no longer explains it: a resistance against its
/// impedance, and a power against the one that is available.
constexpr double resistance_slack = 1e-4;
constexpr double gain_slack = 1e-3;
/// The relative error from which an impedance or a power is wrong.
constexpr double largest_error = 0.01;
/// Of the impedance. A smaller one is zero, to the default tolerance of a solve.
constexpr double negligible_resistance = 1e-6;

Phasor complex_power(const Terminal& terminal) {
  return terminal.voltage * std::conj(terminal.current) / 2.0;
}

/// The modes of a lossy guide share their power, by about this much of it.
double power_between_modes(const FrequencyResults& results) {
  double share = 0;
  for (const PortMode& mode : results.modes) {
    const Phasor z = mode.impedance;
    share += std::min(std::abs(z.real()), std::abs(z.imag())) / std::abs(z);
  }
  return share;
}

/// The power that leaves all ports over that which enters them, in the ports' own planes and impedances.
double gain_in(const deck::Description& deck, const FrequencyResults& results, const SolveResults& solve) {
  double net = 0;
  double entering = 0;
  for (int port = 0; port < std::ssize(deck.ports); ++port) {
    const auto mode = std::ranges::find(results.modes, port, &PortMode::port);
    const double reference =
        mode == results.modes.end() ? deck.ports[port].impedance : std::abs(mode->impedance);
    const Terminal& terminal = solve.terminals[port];
    net += complex_power(terminal).real();
    entering += std::norm(terminal.voltage + reference * terminal.current) / (8 * reference);
  }
  return 1 - net / entering;
}

void check_passivity(const deck::Description& deck, FrequencyResults& results) {
  const auto add = [&](const std::string& fault, bool tolerated = false) {
    (tolerated ? results.warnings : results.faults)
        .push_back(fault + " at " + model::frequency_text(results.hz) +
                   ", which a passive model cannot have. Move the absorbing boundary away with growing "
                   "cells, move wave ports away from the device, or lower solver.tolerance");
  };
  const double shared = power_between_modes(results);
  for (std::size_t port = 0; port < deck.ports.size(); ++port) {
    const std::string subject = "port " + model::quoted_name(deck.ports[port].name);
    const SolveResults& solve = results.solves[port];
    const Phasor impedance = solve.terminals[port].voltage / solve.terminals[port].current;
    // Near a short circuit, the residual alone is a large part of the impedance.
    const double slack = (resistance_slack + shared) * std::abs(impedance) +
                         solve.report.residual * deck.ports[port].impedance;
    if (!deck.ports[port].wave && impedance.real() < -slack) {
      add(subject + " has a negative resistance of " + model::number_text(impedance.real()) + " ohm");
    } else if (const double gain = gain_in(deck, results, solve); gain > 1 + gain_slack + shared) {
      add(subject + " has a power gain of " + model::number_text(gain, 5));
    }
  }
  // One of several feeds may take power from the others, but not all of them together.
  double real_power = 0;
  double apparent_power = 0;
  for (std::size_t feed = 0; feed < deck.feeds.size(); ++feed) {
    const Phasor power = complex_power(results.solves.front().terminals[feed]);
    real_power += power.real();
    apparent_power += std::abs(power);
  }
  // OpenFDTD's rules fix the PML, which leaves that much in its own samples of guides below their cut-off.
  const bool tolerated = !conventions(deck).adapts_pml && real_power > -largest_error * apparent_power;
  if (real_power < -resistance_slack * apparent_power) add("the feeds see a negative resistance", tolerated);
}

/// The residual is relative to the source's short-circuit current, of which a large impedance takes little.
void check_precision(const deck::Description& deck, FrequencyResults& results) {
  for (std::size_t port = 0; port < deck.ports.size(); ++port) {
    const InputImpedance& zin = results.zin[port];
    const double ratio = std::abs(zin.impedance) / zin.reference;
    if (deck.ports[port].wave || !(results.solves[port].report.residual * ratio >= largest_error)) continue;
    results.faults.push_back("the impedance of port " + model::quoted_name(deck.ports[port].name) + " at " +
                             model::frequency_text(results.hz) + " is " + model::number_text(ratio) +
                             " times its reference, too high for the residual reached. Raise the port's "
                             "impedance; if that fails, the frequency is too low for the mesh");
  }
}

/// A doubtful PML does no harm to a circuit that gives it no power.
void check_boundary(const Model& model, FrequencyResults& results) {
  const std::optional<std::string> doubt = model::doubt_of_pml(model.description(), model.mesh(), results.hz);
  const bool circuit = model.description().ports.size() > 1;
  const auto feeds_boundary = [&](const SolveResults& solve) {
    if (!solve.power) return true;
    double apparent = 0;
    for (const Terminal& terminal : solve.terminals) apparent += std::abs(complex_power(terminal));
    const double noise = !solve.far_fields.empty() ? 0
                         : circuit                 ? gain_slack * model::Source::available_power
                                                   : negligible_resistance * apparent;
    return std::abs(solve.power->radiated) > std::max(largest_error * std::abs(solve.power->accepted), noise);
  };
  const auto own_solves = std::span(results.solves).first(model.first_drive());
  if (doubt && std::ranges::any_of(own_solves, feeds_boundary)) results.faults.push_back(*doubt);
}

}  // namespace

void check_network(const Model& model, FrequencyResults& results) {
  check_passivity(model.description(), results);
  check_precision(model.description(), results);
  check_boundary(model, results);
}

}  // namespace oth::analysis
