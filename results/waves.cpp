#include "results/waves.hpp"

#include "raster/raster.hpp"

namespace oth::analysis {
namespace {

/// The amplitudes of a mode's E in a plane of nodes, and of its H in the cell in front of that.
Terminal project_on_mode(const Solution& solution, int guide, int plane) {
  const model::Guide& section = solution.problem().model().guides()[guide];
  const model::GuideMode& mode = solution.problem().wave(guide).mode;
  const model::WavePort& port = section.port();
  std::vector<Sample> samples;
  for (const model::Guide::Transverse& transverse : section.edges()) {
    model::Edge edge = transverse.edge;
    edge.at[port.axis] = plane;
    samples.push_back({false, edge});
    edge.at[port.axis] -= port.sign < 0;
    samples.push_back({true, {3 - port.axis - edge.axis, edge.at}});
  }
  const std::vector<Phasor> values = solution.read(samples);
  Terminal amplitudes;
  for (std::size_t i = 0; const model::Guide::Transverse& transverse : section.edges()) {
    const int handedness = transverse.edge.axis == (port.axis + 1) % 3 ? port.sign : -port.sign;
    amplitudes.voltage += transverse.area * mode.h[transverse.number] * values[i++];
    amplitudes.current += handedness * transverse.area * mode.e[transverse.number] * values[i++];
  }
  return amplitudes;
}

/// Over a length of the guide in front of the port, or behind it if negative.
Phasor phase_along(const model::Mesh& mesh, const model::WavePort& port, const model::PortWave& wave,
                   double length) {
  Phasor phase;
  const int step = length > 0 ? port.sign : -port.sign;
  double left = std::abs(length);
  for (int cell = port.plane - (step < 0); left > 0; cell += step) {
    const double width = mesh.width(port.axis, cell);
    const double part = cell < 0 || cell >= mesh.cells(port.axis) ? left : std::min(left, width);
    phase += wave.phase_over(width) * (part / width);
    left -= part;
  }
  return length > 0 ? phase : -phase;
}

}  // namespace

std::vector<PortMode> port_modes(const Problem& problem) {
  std::vector<PortMode> modes;
  for (int n = 0; const model::Guide& guide : problem.model().guides()) {
    const model::PortWave& wave = problem.wave(n++);
    const Phasor index = wave.mode.wavenumber / problem.system().wavenumber;
    const double length = problem.model().description().ports[guide.port().index].wave->deembed;
    modes.push_back({guide.port().index, index, wave.impedance, guide.cutoff_hz(),
                     index.real() < -index.imag(),
                     phase_along(problem.model().mesh(), guide.port(), wave, length)});
  }
  return modes;
}

Terminal wave_terminal(const Solution& solution, int guide) {
  const model::WavePort& port = solution.problem().model().guides()[guide].port();
  const model::PortWave& wave = solution.problem().wave(guide);
  const auto [voltage, ahead] = project_on_mode(solution, guide, port.plane);
  // H is known half a cell on, where the forward wave is later and the backward wave earlier.
  const double width = solution.mesh().width(port.axis, port.front_cell());
  const Phasor share = wave.flux_share(width);
  const Phasor current = (ahead + Phasor(0, width / 2) * wave.mode.wavenumber * voltage) / share;
  const Phasor root = std::sqrt(wave.impedance);
  return {std::sqrt(share) * voltage * root, std::sqrt(share) * current / root};
}

double power_behind(const Solution& solution, int guide) {
  const model::WavePort& port = solution.problem().model().guides()[guide].port();
  const auto [voltage, current] =
      project_on_mode(solution, guide, port.back_end() * solution.mesh().cells(port.axis));
  const Phasor impedance = solution.problem().wave(guide).impedance;
  return -(voltage * std::conj(current) * impedance).real() / (2 * std::abs(impedance));
}

}  // namespace oth::analysis
