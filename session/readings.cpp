#include "session/readings.hpp"

#include <algorithm>

#include "mesh/survey.hpp"
#include "results/run_results.hpp"
#include "session/port_slopes.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

using Course = Reading::Course;

/// In wavelengths. A smaller model reflects nearly all, so |S| says nothing of its inductance or capacitance.
constexpr double small_size = 0.1;
/// A line between two ports has no error in |S|. In a circuit its impedance is wanted to half the target.
constexpr double line_impedance_share = 0.5;
/// A part of a power or a cross section that is less than this share of the whole is measured against that.
constexpr double least_part = 0.02;
/// Likewise for the directivity, if only a null of the pattern is asked for.
constexpr double least_directivity = 0.1;

Reading relative(const char* name, Course course, double value, double least_scale) {
  const double scale = std::max(std::abs(value), least_scale);
  return {name, course, scale > 0 ? value : NAN, scale};
}

Reading gain_of(const SolveResults& solve) {
  const FarFieldSample* peak = pattern_peak(solve);
  const FarFieldScales& scales = solve.far_field_scales;
  if (peak == nullptr || !scales.gain) return {};
  const double efficiency = scales.directivity ? *scales.gain / *scales.directivity : 1;
  return relative("gain", Course::irregular, *scales.gain * peak->intensity(),
                  least_directivity * efficiency);
}

void add_solve(const SolveResults& solve, bool by_currents, std::vector<Reading>& readings) {
  readings.push_back({"reflectance", Course::rational, solve.reflectance.value_or(NAN)});
  readings.push_back({"transmittance", Course::rational, solve.transmittance.value_or(NAN)});
  const CrossSections section = solve.cross_section.value_or(CrossSections{});
  const double floor = least_part * (section.scattering + section.absorption);
  readings.push_back(relative("scattering", Course::rational, section.scattering, floor));
  readings.push_back(relative("absorption", Course::rational, section.absorption, floor));
  // It has nulls, so it is measured against no less than its mean over all directions.
  readings.push_back(
      relative("backscatter", Course::rational, section.backward, std::max(section.scattering, floor)));
  readings.push_back({"beam coupling", Course::irregular, std::sqrt(solve.beam_coupling.value_or(NAN))});
  readings.push_back(gain_of(solve));
  readings.push_back(relative("heat in tissue", Course::irregular, solve.sar ? solve.sar->absorbed : 0, 0));
  const PowerBalance power = by_currents ? solve.power.value_or(PowerBalance{}) : PowerBalance{};
  readings.push_back(
      relative("radiated power", Course::irregular, power.radiated, least_part * std::abs(power.lost)));
}

}  // namespace

Reading line_reading(const PortMode& mode) {
  if (mode.cutoff_hz > 0 || mode.cut_off) return {};
  return {"line impedance", Reading::Course::flat, mode.impedance,
          line_impedance_share * std::abs(mode.impedance)};
}

Gauge::Gauge(const deck::Description& description)
    : ports_(description.ports), feeds_(description.feeds.size()), has_currents_(description.has_currents()) {
  const deck::Material& medium = description.materials[description.background];
  const double hz = description.frequencies.front();
  const double index = std::sqrt(std::abs(medium.permittivity(hz) * medium.permeability(hz)));
  small_below_hz_ = small_size * deck::speed_of_light / index / model::automatic::Survey(description).size;
}

std::vector<Reading> Gauge::operator()(const FrequencyResults& results) const {
  std::vector<Reading> readings;
  // The waves of a mode that is cut off carry no power, and may exceed 1.
  const auto add_wave = [&](Phasor s) {
    readings.push_back({"|S|", Course::rational, s, std::max(1.0, std::abs(s))});
  };
  for (const std::vector<Phasor>& row : results.s) std::ranges::for_each(row, add_wave);
  for (std::size_t feed = 0; feed < feeds_; ++feed) add_wave(results.zin[feed].reflection());
  for (std::size_t i = 0; results.modes.empty() && i < std::min(results.zin.size(), results.solves.size());
       ++i) {
    if (const std::optional<Phasor> slope = reflection_slope(results, i))
      readings[i * (ports_.size() + 1)].slope = slope;
    if (i > 0 && !results.s.empty())
      readings[i * (ports_.size() + 1) - 1].slope = results.solves[i].transfer_slope;
  }

  const std::size_t first_impedance = readings.size();
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    const bool counts = !ports_[port].wave && results.hz < small_below_hz_ && !results.solves.empty();
    readings.push_back(relative("input impedance", Course::irregular,
                                counts ? std::abs(results.zin[port].impedance) : 0, 0));
  }
  for (const PortMode& mode : results.modes) {
    readings[first_impedance + mode.port] = line_reading(mode);
    readings[first_impedance + mode.port].idle_axis = ports_[mode.port].gap.direction.axis;
  }

  // The ports come first, then the other sources or else the beam.
  const SolveResults missing;
  for (std::size_t source = 0; source <= ports_.size(); ++source) {
    add_solve(source < results.solves.size() ? results.solves[source] : missing,
              source == ports_.size() && has_currents_, readings);
  }
  return readings;
}

}  // namespace oth
