#include "results/waves.hpp"

#include <cmath>
#include <numbers>

#include "raster/raster.hpp"

double oth::PortMode::loss_db_per_m(double hz) const {
  return 20 / std::numbers::ln10 * model::vacuum_wavenumber(hz) * std::abs(index.imag());
}

namespace oth::analysis {
namespace {

/// Reads the amplitudes of a mode's E in a plane of nodes, and of its H in the cell in front of that.
Functional mode_functional(const Problem& problem, int guide, int plane) {
  const model::Guide& section = problem.model().guides()[guide];
  const model::GuideMode& mode = problem.wave(guide).mode;
  const model::WavePort& port = section.port();
  Functional functional;
  for (const model::Guide::Transverse& transverse : section.edges()) {
    const int handedness = transverse.edge.axis == (port.axis + 1) % 3 ? port.sign : -port.sign;
    model::Edge edge = transverse.edge;
    edge.at[port.axis] = plane;
    functional.add({false, edge}, transverse.area * mode.h[transverse.number]);
    edge.at[port.axis] -= port.sign < 0;
    functional.add({true, {3 - port.axis - edge.axis, edge.at}},
                   handedness * transverse.area * mode.e[transverse.number]);
  }
  return functional;
}

Terminal project_on_mode(const Solution& solution, int guide, int plane) {
  const auto [samples, weights] = mode_functional(solution.problem(), guide, plane);
  Terminal amplitudes;
  for (std::size_t i = 0; const Phasor value : solution.read(samples)) {
    (samples[i].magnetic ? amplitudes.current : amplitudes.voltage) += weights[i] * value;
    ++i;
  }
  return amplitudes;
}

/// From those amplitudes at the port.
Terminal as_line(const Problem& problem, int guide, const Terminal& amplitudes) {
  const model::WavePort& port = problem.model().guides()[guide].port();
  const model::PortWave& wave = problem.wave(guide);
  const auto [voltage, ahead] = amplitudes;
  // H is known half a cell on, where the forward wave is later and the backward wave earlier.
  const double width = problem.model().mesh().width(port.axis, port.front_cell());
  const Phasor share = wave.flux_share(width);
  const Phasor current = (ahead + Phasor(0, width / 2) * wave.normal_wavenumber * voltage) / share;
  const Phasor root = std::sqrt(wave.impedance);
  return {std::sqrt(share) * voltage * root, std::sqrt(share) * current / root};
}

}  // namespace

PortMode port_mode(const model::Guide& guide, const model::PortWave& wave, double hz) {
  const bool cut_off = !wave.mode.propagates();
  return {.port = guide.port().index,
          .index = wave.mode.wavenumber / model::vacuum_wavenumber(hz),
          .impedance = wave.impedance,
          .cutoff_hz = guide.cutoff_hz(),
          .cut_off = cut_off,
          .deembedded_phase = guide.deembedded_phase(wave),
          .group_index = cut_off ? std::nan("") : wave.group_index,
          .te_fraction = wave.te_fraction};
}

std::vector<PortMode> port_modes(const Problem& problem) {
  std::vector<PortMode> modes;
  for (int n = 0; const model::Guide& guide : problem.model().guides())
    modes.push_back(port_mode(guide, problem.wave(n++), problem.hz()));
  return modes;
}

Terminal wave_terminal(const Solution& solution, int guide) {
  const int plane = solution.problem().model().guides()[guide].port().plane;
  return as_line(solution.problem(), guide, project_on_mode(solution, guide, plane));
}

std::array<Functional, 2> terminal_functionals(const Problem& problem, int guide) {
  const auto [samples, weights] =
      mode_functional(problem, guide, problem.model().guides()[guide].port().plane);
  const std::array per_amplitude{as_line(problem, guide, {1, 0}), as_line(problem, guide, {0, 1})};
  std::array<Functional, 2> both;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    both[0].add(samples[i], weights[i] * per_amplitude[samples[i].magnetic].voltage);
    both[1].add(samples[i], weights[i] * per_amplitude[samples[i].magnetic].current);
  }
  return both;
}

double power_behind(const Solution& solution, int guide) {
  const model::WavePort& port = solution.problem().model().guides()[guide].port();
  const Phasor impedance = solution.problem().wave(guide).impedance;
  const int face = port.back_end() * solution.mesh().cells(port.axis);
  // Within a cell of the port, the face's flux holds part of the source, and the mode must be read alike.
  if (solution.problem().model().guides()[guide].bent() && std::abs(port.plane - face) > 1) {
    // At the face the guide has moved aside, so the mode is read in the port, less the wave that starts
    // there.
    const auto [voltage, current] = wave_terminal(solution, guide);
    const Phasor root = std::sqrt(impedance);
    const Phasor launched =
        solution.source().wave_into(port.index) * std::sqrt(2 * model::Source::available_power);
    return -((voltage - launched * root) * std::conj(current - launched / root)).real() / 2;
  }
  const auto [voltage, current] = project_on_mode(solution, guide, face);
  return -(voltage * std::conj(current) * impedance).real() / (2 * std::abs(impedance));
}

}  // namespace oth::analysis
