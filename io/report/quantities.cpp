#include "io/report/quantities.hpp"

#include <cmath>
#include <map>

#include "results/text.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

using Quantities = std::vector<Quantity>;

/// "S21", or "S12,3" where the digits would run together.
std::string entry_name(char letter, std::size_t row, std::size_t column, std::size_t size) {
  return fmt::format("{}{}{}{}", letter, row + 1, size > 9 ? "," : "", column + 1);
}

void add_phasor(Quantities& all, const std::string& group, const std::string& name, Phasor value) {
  all.push_back({group, name, "dB", amplitude_decibels(std::abs(value))});
  all.push_back({group + ", phase", name + " phase", "deg", phase_degrees(value)});
}

void add_network(Quantities& all, const FrequencyResults& frequency, const deck::Description& description) {
  const std::size_t ports = frequency.s.size();
  for (std::size_t driven = 0; driven < ports; ++driven) {
    for (std::size_t out = 0; out < ports; ++out) {
      add_phasor(all, "S-parameters", entry_name('S', out, driven, ports), frequency.s[out][driven]);
    }
  }
  const std::size_t points = frequency.point_s.size();
  for (std::size_t point = 0; point < points; ++point) {
    add_phasor(all, "S-parameters at the points", entry_name(ports > 0 ? 'P' : 'S', point, 0, points),
               frequency.point_s[point]);
  }
  const std::vector<std::string> names = terminal_names(description);
  for (std::size_t i = 0; i < frequency.zin.size(); ++i) {
    const InputImpedance& zin = frequency.zin[i];
    const std::string suffix = names.size() > 1 ? " " + names[i] : "";
    if (ports == 0)
      all.push_back(
          {"Reflection", "Reflection" + suffix, "dB", amplitude_decibels(std::abs(zin.reflection()))});
    all.push_back({"Input impedance", "R" + suffix, "ohm", zin.impedance.real()});
    all.push_back({"Input impedance", "X" + suffix, "ohm", zin.impedance.imag()});
    all.push_back({"VSWR", "VSWR" + suffix, "", zin.vswr()});
  }
  for (const PortMode& mode : frequency.modes) {
    all.push_back({"Effective index of the port modes", "Index " + names[mode.port], "", mode.index.real()});
  }
  for (std::size_t feed = 0; feed < frequency.coupling.size(); ++feed) {
    const auto& to_points = frequency.coupling[feed];
    for (std::size_t point = 0; point < to_points.size(); ++point) {
      add_phasor(all, "Coupling",
                 entry_name('C', point, feed, std::max(to_points.size(), frequency.coupling.size())),
                 to_points[point]);
    }
  }
}

void add_solve(Quantities& all, const SolveResults& solve, const std::string& suffix) {
  const auto add = [&](const char* group, const std::string& name, const char* unit, double value) {
    all.push_back({group, name + suffix, unit, value});
  };
  if (solve.reflectance) add("Reflectance and transmittance", "Reflectance", "", *solve.reflectance);
  if (solve.transmittance) add("Reflectance and transmittance", "Transmittance", "", *solve.transmittance);
  for (const DiffractionOrder& order : solve.orders) {
    if (order.m != 0 || order.n != 0) continue;
    const Phasor stronger = std::abs(order.e_theta) >= std::abs(order.e_phi) ? order.e_theta : order.e_phi;
    add("Phase of the zeroth order", order.reflected ? "Reflected phase" : "Transmitted phase", "deg",
        phase_degrees(stronger));
  }
  if (const auto& section = solve.cross_section) {
    add("Cross sections", "Backward", "m^2", section->backward);
    add("Cross sections", "Forward", "m^2", section->forward);
    add("Cross sections", "Total scattering", "m^2", section->scattering);
    add("Cross sections", "Absorption", "m^2", section->absorption);
    add("Cross sections", "Extinction", "m^2", section->extinction);
    if (section->optical_theorem_error) {
      add("Optical theorem", "Optical theorem error", "%", 100 * *section->optical_theorem_error);
    }
  }
  if (const FarFieldSample* peak = pattern_peak(solve)) {
    const FarFieldScales& scales = solve.far_field_scales;
    for (const auto& [name, scale] : {std::pair{"Peak directivity", scales.directivity},
                                      {"Peak gain", scales.gain},
                                      {"Peak realised gain", scales.realized_gain}}) {
      if (scale)
        add("Gain, in the directions computed", name, "dBi", power_decibels(*scale * peak->intensity()));
    }
  }
  if (const auto& power = solve.power) {
    add("Power", "Accepted", "W", power->accepted);
    add("Power", "Radiated", "W", power->radiated);
    add("Power", "Lost", "W", power->lost);
  }
}

}  // namespace

std::vector<Quantity> quantities_of(const FrequencyResults& frequency, const deck::Description& description) {
  Quantities all;
  add_network(all, frequency, description);
  for (const SolveResults& solve : frequency.solves) {
    add_solve(all, solve, frequency.solves.size() > 1 ? ", " + solve.source : "");
  }
  return all;
}

std::string spectral_text(double hz) {
  return hz < 1e13 ? frequency_text(hz)
                   : fmt::format("{:.6g} nm, {:.5g} THz", 1e9 * deck::speed_of_light / hz, hz / 1e12);
}

bool has_near_fields(const SolveResults& solve) { return !solve.planes.empty() || !solve.lines.empty(); }

std::vector<Series> as_series(const std::vector<std::vector<Quantity>>& rows) {
  std::vector<Series> series;
  std::map<std::string, std::size_t> places;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const Quantity& quantity : rows[row]) {
      const auto [place, is_new] = places.emplace(quantity.name, series.size());
      if (is_new) series.push_back({quantity, std::vector(rows.size(), std::nan(""))});
      series[place->second].values[row] = quantity.value;
    }
  }
  return series;
}

}  // namespace oth
