#include "results/waves.hpp"

#include "raster/raster.hpp"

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
  const Phasor current = (ahead + Phasor(0, width / 2) * wave.mode.wavenumber * voltage) / share;
  const Phasor root = std::sqrt(wave.impedance);
  return {std::sqrt(share) * voltage * root, std::sqrt(share) * current / root};
}

}  // namespace

std::vector<PortMode> port_modes(const Problem& problem) {
  std::vector<PortMode> modes;
  for (int n = 0; const model::Guide& guide : problem.model().guides()) {
    const model::PortWave& wave = problem.wave(n++);
    const Phasor index = wave.mode.wavenumber / problem.system().wavenumber;
    modes.push_back({guide.port().index, index, wave.impedance, guide.cutoff_hz(),
                     index.real() < -index.imag(), guide.deembedded_phase(wave)});
  }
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
  const auto [voltage, current] =
      project_on_mode(solution, guide, port.back_end() * solution.mesh().cells(port.axis));
  const Phasor impedance = solution.problem().wave(guide).impedance;
  return -(voltage * std::conj(current) * impedance).real() / (2 * std::abs(impedance));
}

}  // namespace oth::analysis
