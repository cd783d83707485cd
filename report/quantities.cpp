#include "report/quantities.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "network/circuit_values.hpp"
#include "network/mixed_mode.hpp"
#include "report/port_modes.hpp"
#include "results/polarisation.hpp"
#include "results/text.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

using Quantities = std::vector<Quantity>;

void add_phasor(Quantities& all, const std::string& group, const std::string& name, Phasor value) {
  all.push_back({group, name, "dB", amplitude_decibels(std::abs(value))});
  all.push_back({group + ", phase", name + " phase", "deg", phase_degrees(value)});
}

void add_network(Quantities& all, const FrequencyResults& frequency, const deck::Description& description) {
  const std::size_t ports = frequency.s.size();
  for (std::size_t driven = 0; driven < ports; ++driven) {
    for (std::size_t out = 0; out < ports; ++out) {
      add_phasor(all, "S-parameters", entry_name("S", out, driven, ports), frequency.s[out][driven]);
    }
  }
  const std::size_t points = frequency.point_s.size();
  for (std::size_t point = 0; point < points; ++point) {
    add_phasor(all, "S-parameters at the points", entry_name(ports > 0 ? "P" : "S", point, 0, points),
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
    const std::string& name = names[mode.port];
    all.push_back({"Effective index of the port modes", "Index " + name, "", mode.index.real()});
    if (mode.cut_off) continue;
    all.push_back({groups::group_index, "Group index " + name, "", mode.group_index});
    const auto [unit, metres] = loss_unit(description.frequencies.front());
    all.push_back({groups::mode_loss, "Loss " + name, unit, mode.loss_db_per_m(frequency.hz) * metres});
    if (!frequency.modes_alone()) continue;
    all.push_back({"Impedance of the port modes", "Impedance " + name, "ohm", mode.impedance.real()});
    all.push_back({"TE fraction of the port modes", "TE fraction " + name, "", mode.te_fraction});
  }
  for (std::size_t feed = 0; feed < frequency.coupling.size(); ++feed) {
    const auto& to_points = frequency.coupling[feed];
    for (std::size_t point = 0; point < to_points.size(); ++point) {
      add_phasor(all, "Coupling",
                 entry_name("C", point, feed, std::max(to_points.size(), frequency.coupling.size())),
                 to_points[point]);
    }
  }
}

void add_solve(Quantities& all, const SolveResults& solve, const std::string& suffix) {
  const auto add = [&](const char* group, const std::string& name, const char* unit, double value) {
    all.push_back({group, name + suffix, unit, value});
  };
  if (solve.beam_coupling) add(groups::beam, "Beam coupling", "dB", power_decibels(*solve.beam_coupling));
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
      if (scale) add(groups::gain, name, "dBi", power_decibels(*scale * peak->intensity()));
    }
  }
  if (const auto& power = solve.power) {
    add("Power", "Accepted", "W", power->accepted);
    add("Power", "Radiated", "W", power->radiated);
    add("Power", "Lost", "W", power->lost);
  }
}

void add_antenna_and_sar(Quantities& all, const SolveResults& solve, const std::string& suffix,
                         bool has_patterns) {
  const auto add = [&](const char* group, const char* name, const char* unit,
                       const std::optional<double>& value, double factor = 1) {
    if (value) all.push_back({group, name + suffix, unit, factor * *value});
  };
  if (has_patterns) {
    add(groups::efficiency, "Radiation efficiency", "%", solve.far_field_scales.radiation_efficiency(), 100);
    add(groups::efficiency, "Total efficiency", "%", solve.far_field_scales.total_efficiency(), 100);
  }
  if (const auto& lobe = solve.main_lobe) {
    add("Beamwidth", "E-plane beamwidth", "deg", lobe->e_plane.beamwidth);
    add("Beamwidth", "H-plane beamwidth", "deg", lobe->h_plane.beamwidth);
    if (const auto sidelobe = std::max(lobe->e_plane.sidelobe, lobe->h_plane.sidelobe))
      add("Side-lobe level", "Side-lobe level", "dB", power_decibels(*sidelobe));
    add(groups::axial_ratio, "Axial ratio", "dB", axial_ratio_decibels(lobe->peak));
  }
  if (const auto& sar = solve.sar) {
    if (sar->over_1g) add(groups::sar, "SAR over 1 g", "W/kg", sar->over_1g->value);
    if (sar->over_10g) add(groups::sar, "SAR over 10 g", "W/kg", sar->over_10g->value);
    add("Whole-body SAR", "Whole-body SAR", "W/kg", sar->whole_body());
  }
}

/// The rest follow from these by reciprocity, or are S-parameters already.
void add_mixed_modes(Quantities& all, const FrequencyResults& frequency,
                     const deck::Description& description) {
  using enum WaveKind;
  if (description.pairs.empty()) return;
  for (const auto& [out, in] : {std::pair{differential, differential},
                                {differential, single},
                                {common, differential},
                                {common, single},
                                {common, common}}) {
    const auto s = mixed_s(description, frequency, out, in);
    const std::string symbol{'S', letter_of(out), letter_of(in)};
    for (std::size_t column = 0; column < s[0].size(); ++column) {
      for (std::size_t row = 0; row < s.size(); ++row) {
        all.push_back({out == differential ? groups::differential : groups::conversion,
                       entry_name(symbol, row, column, std::max(s.size(), s[0].size())), "dB",
                       amplitude_decibels(std::abs(s[row][column]))});
      }
    }
  }
}

void add_active_s(Quantities& all, const FrequencyResults& frequency, const deck::Description& description) {
  for (const deck::Drive& drive : description.drives) {
    double worst = 0;
    for (const Phasor reflection : active_s(drive, frequency)) worst = std::fmax(worst, std::abs(reflection));
    all.push_back({groups::active_s, "Worst active S, " + drive.name, "dB", amplitude_decibels(worst)});
  }
}

void add_series_equivalents(Quantities& all, const FrequencyResults& frequency, const RunResults& run) {
  const std::vector<std::string> names = terminal_names(run.description());
  for (std::size_t n = 0; const auto& [henries, farads, q] :
                          series_equivalents(run.description(), frequency, run.fit ? run.fit->error : 0)) {
    const std::string suffix = names.size() > 1 ? " " + names[n++] : "";
    if (!std::isnan(henries)) all.push_back({groups::inductance, "L" + suffix, "nH", 1e9 * henries});
    if (!std::isnan(farads)) all.push_back({groups::capacitance, "C" + suffix, "pF", 1e12 * farads});
    if (!std::isnan(q)) all.push_back({groups::quality, "Q" + suffix, "", q});
  }
}

/// Of the transmissions, each once: between the pairs if there are several, and else between the ports.
void add_delays(Quantities& all, const RunResults& run, const GroupDelay& delay, std::size_t frequency) {
  const deck::Description& description = run.description();
  const bool paired = description.pairs.size() > 1;
  const std::size_t count = paired ? description.pairs.size() : description.ports.size();
  const bool light = is_light(run.frequencies.front().hz);
  for (std::size_t in = 0; in < count; ++in) {
    for (std::size_t out = in + 1; out < count; ++out) {
      const auto wave_at = [&](std::size_t n) {
        const FrequencyResults& results = run.frequencies[n];
        return paired ? mixed_s(description, results, WaveKind::differential, WaveKind::differential)[out][in]
                      : results.s[out][in];
      };
      const double seconds = delay(frequency, wave_at, false);
      if (std::isnan(seconds)) continue;
      all.push_back({groups::delay, entry_name(paired ? "Sdd" : "S", out, in, count) + " delay",
                     light ? "ps" : "ns", seconds * (light ? 1e12 : 1e9)});
    }
  }
}

}  // namespace

std::vector<std::vector<Quantity>> quantities_of(const RunResults& run) {
  const deck::Description& description = run.description();
  const GroupDelay delay(run.model, run.frequencies);
  std::vector<Quantities> rows;
  for (const FrequencyResults& frequency : run.frequencies) {
    Quantities& all = rows.emplace_back();
    if (frequency.modes_alone()) {
      add_network(all, frequency, description);
      continue;
    }
    const auto suffix_of = [&](const SolveResults& solve) {
      return frequency.solves.size() > 1 ? ", " + solve.source : "";
    };
    add_mixed_modes(all, frequency, description);
    add_active_s(all, frequency, description);
    add_network(all, frequency, description);
    // The drives come first, since plots and tables show only so many of a kind.
    const std::size_t solves = frequency.solves.size();
    const auto nth = [&](std::size_t n) -> auto& {
      return frequency.solves[(n + run.model.first_drive()) % solves];
    };
    for (std::size_t n = 0; n < solves; ++n) add_solve(all, nth(n), suffix_of(nth(n)));
    for (std::size_t n = 0; n < solves; ++n)
      add_antenna_and_sar(all, nth(n), suffix_of(nth(n)), description.outputs.wants_far_field());
    add_series_equivalents(all, frequency, run);
    if (run.complete) add_delays(all, run, delay, rows.size() - 1);
  }
  return rows;
}

std::string entry_name(std::string_view symbol, std::size_t row, std::size_t column, std::size_t size) {
  return fmt::format("{}{}{}{}", symbol, row + 1, size > 9 ? "," : "", column + 1);
}

bool is_light(double hz) { return hz >= 1e13; }

std::string spectral_text(double hz) {
  return !is_light(hz) ? frequency_text(hz)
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
