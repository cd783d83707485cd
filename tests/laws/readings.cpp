#include "tests/laws/readings.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "text/constants.hpp"

namespace oth::test {
namespace {

using Readings = std::map<std::string, Reading>;

void read_probe(const SolveResults& solve, const Sketch& sketch, const Frame& frame, Readings& readings) {
  const ProbeResult& probe = solve.probes.at(0);
  // The phase of a plane wave and the sign of a mode are tied to the deck's axes.
  const bool has_phase = sketch.kind == Sketch::Kind::lumped_ports || sketch.kind == Sketch::Kind::current;
  // Inside metal only rounding is left.
  const double scale = length_of(probe.e) + deck::eta0 * length_of(probe.h) + 0.01;
  for (int axis = 0; axis < 3; ++axis) {
    const Phasor e = 1.0 * frame.signs[axis] * probe.e[frame.axes[axis]];
    const Phasor h = deck::eta0 * frame.signs[axis] * (frame.mirrors() ? -1 : 1) * probe.h[frame.axes[axis]];
    readings[fmt::format("{}: E{}", solve.source, "xyz"[axis])] = {has_phase ? e : std::abs(e), scale};
    readings[fmt::format("{}: H{}", solve.source, "xyz"[axis])] = {has_phase ? h : std::abs(h), scale};
  }
}

void read_solve(const SolveResults& solve, const Sketch& sketch, Readings& readings) {
  const auto add = [&](const char* name, Phasor value, double scale) {
    readings[solve.source + ": " + name] = {value, scale};
  };
  if (const auto& power = solve.power) {
    add("accepted", power->accepted, power_scale(solve, sketch));
    add("radiated", power->radiated, power_scale(solve, sketch));
    add("lost", power->lost, power_scale(solve, sketch));
  }
  if (const auto& sections = solve.cross_section) {
    const double scale =
        std::abs(sections->scattering) + sections->absorption + sections->backward + sections->forward;
    add("backward", sections->backward, scale);
    add("forward", sections->forward, scale);
    add("scattering", sections->scattering, scale);
    add("absorption", sections->absorption, scale);
    add("extinction", sections->extinction, scale);
  }
  if (solve.reflectance) add("reflectance", *solve.reflectance, 1);
  if (solve.transmittance) add("transmittance", *solve.transmittance, 1);
  if (!solve.far_fields.empty() && !solve.far_fields[0].empty()) {
    const FarFieldScales& scales = solve.far_field_scales;
    const double ratio = scales.rcs.value_or(scales.gain.value_or(0)) * solve.far_fields[0][0].intensity();
    add("far field", ratio, ratio);
  }
}

}  // namespace

Readings readings_of(const FrequencyResults& results, const Sketch& sketch, const Frame& frame) {
  Readings readings;
  for (std::size_t i = 0; i < results.s.size(); ++i) {
    for (std::size_t j = 0; j < results.s.size(); ++j)
      readings[fmt::format("S{}{}", i + 1, j + 1)] = {results.s[i][j], 1};
  }
  for (const PortMode& mode : results.modes) {
    readings[fmt::format("index {}", mode.port + 1)] = {mode.index, std::abs(mode.index)};
    readings[fmt::format("impedance {}", mode.port + 1)] = {mode.impedance, std::abs(mode.impedance)};
  }
  for (const SolveResults& solve : results.solves) {
    read_solve(solve, sketch, readings);
    read_probe(solve, sketch, frame, readings);
  }
  return readings;
}

double power_scale(const SolveResults& solve, const Sketch& sketch) {
  if (sketch.kind != Sketch::Kind::current) return 1;
  // A moment of 1 A m in a cell of 2 mm swings some 1e8 W.
  return std::abs(solve.power->accepted) + 1e6;
}

double length_of(const Phasor3& field) {
  return std::hypot(std::abs(field[0]), std::abs(field[1]), std::abs(field[2]));
}

}  // namespace oth::test
