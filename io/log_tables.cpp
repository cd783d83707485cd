#include "io/log_tables.hpp"

#include <algorithm>
#include <functional>

#include "results/text.hpp"

namespace oth {
namespace {

using Frequencies = std::vector<const FrequencyResults*>;

std::string impedance_block(const RunResults& run, const Frequencies& frequencies) {
  if (frequencies.empty() || frequencies.front()->zin.empty()) return {};
  const auto& ports = run.description().ports;
  std::string text = "=== input impedance ===\n";
  for (std::size_t feed = 0; feed < frequencies.front()->zin.size(); ++feed) {
    const bool modal = !ports.empty() && normalised_to_mode(ports[feed]);
    append(text, "{} #{} (Z0[ohm] = {}){}\n", ports.empty() ? "feed" : "port", feed + 1,
           modal ? "|Z| of the mode" : fmt::format("{:.2f}", frequencies.front()->zin[feed].reference),
           ports.empty() ? "" : " " + one_line(ports[feed].name));
    text += "  frequency[Hz] Rin[ohm]   Xin[ohm]    Gin[mS]    Bin[mS]    Ref[dB]       VSWR\n";
    for (const FrequencyResults* frequency : frequencies) {
      const InputImpedance& zin = frequency->zin[feed];
      const Phasor millisiemens = 1e3 * zin.admittance();
      append(text, "{:13.5e}", frequency->hz);
      // A value that outgrows its column still has a space before it.
      for (const double value :
           {zin.impedance.real(), zin.impedance.imag(), millisiemens.real(), millisiemens.imag(),
            amplitude_decibels(std::abs(zin.reflection())), zin.vswr()}) {
        append(text, " {:10.3f}", value);
      }
      text += '\n';
    }
  }
  return text;
}

/// Entries [m][n] of a table at each frequency, in decibels and degrees, named by n and m.
std::string phasor_block(
    const char* heading, char letter, const Frequencies& frequencies,
    const std::function<std::vector<std::vector<Phasor>>(const FrequencyResults&)>& table_of) {
  std::string columns;
  std::string rows;
  for (const FrequencyResults* frequency : frequencies) {
    const auto table = table_of(*frequency);
    if (table.empty() || table.front().empty()) continue;
    const bool first = rows.empty();
    append(rows, "  {:13.5e}", frequency->hz);
    for (std::size_t m = 0; m < table.size(); ++m) {
      for (std::size_t n = 0; n < table[m].size(); ++n) {
        if (first) append(columns, "  {0}{1}{2}[dB] {0}{1}{2}[deg]", letter, n + 1, m + 1);
        append(rows, "{:9.3f}{:9.3f}", amplitude_decibels(std::abs(table[m][n])), phase_degrees(table[m][n]));
      }
    }
    rows += '\n';
  }
  return rows.empty() ? "" : fmt::format("=== {} ===\n  frequency[Hz]{}\n{}", heading, columns, rows);
}

/// By driven port.
std::vector<std::vector<Phasor>> s_columns(const FrequencyResults& frequency) {
  if (frequency.s.empty()) return {frequency.point_s};
  auto columns = frequency.s;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) std::swap(columns[i][j], columns[j][i]);
  }
  return columns;
}

/// A row for each solve of which `row_of` has something to say.
std::string solve_block(const RunResults& run, const char* heading, const char* columns,
                        const std::function<std::string(double hz, const SolveResults&)>& row_of) {
  std::string rows;
  for (const FrequencyResults& frequency : run.frequencies) {
    for (const SolveResults& solve : frequency.solves) {
      const std::string row = row_of(frequency.hz, solve);
      if (row.empty()) continue;
      append(rows, "  {:13.5e}{}{}\n", frequency.hz, row,
             frequency.solves.size() > 1 ? "  " + one_line(solve.source) : "");
    }
  }
  return rows.empty() ? "" : fmt::format("=== {} ===\n  frequency[Hz] {}\n{}", heading, columns, rows);
}

std::string total_cross_section_row(double /*hz*/, const SolveResults& solve) {
  if (!solve.cross_section) return {};
  const CrossSections& section = *solve.cross_section;
  return fmt::format(
      "{:16.4e}{:16.4e}{:16.4e}{:>19}", section.scattering, section.absorption, section.extinction,
      section.optical_theorem_error ? fmt::format("{:.3f}", 100 * *section.optical_theorem_error) : "-");
}

std::string power_row(double /*hz*/, const SolveResults& solve) {
  if (!solve.power) return {};
  return fmt::format("{:13.4e}{:13.4e}{:13.4e}", solve.power->accepted, solve.power->radiated,
                     solve.power->lost);
}

std::string peak_gain_row(double /*hz*/, const SolveResults& solve) {
  const FarFieldSample* const peak = pattern_peak(solve);
  const FarFieldScales& scales = solve.far_field_scales;
  if (peak == nullptr || !scales.directivity) return {};
  std::string row = fmt::format("{:11.1f}{:9.1f}", peak->theta, peak->phi);
  for (const std::optional<double>& scale : {scales.directivity, scales.gain, scales.realized_gain}) {
    append(row, "{:>17}", scale ? fmt::format("{:.3f}", power_decibels(*scale * peak->intensity())) : "-");
  }
  return row;
}

std::string log_cell(const std::optional<double>& value, int width) {
  return fmt::format("{:>{}}", value ? fmt::format("{:.4g}", *value) : "-", width);
}

std::string lobe_row(double /*hz*/, const SolveResults& solve) {
  if (!solve.main_lobe) return {};
  const MainLobe& lobe = *solve.main_lobe;
  const auto sidelobe = std::max(lobe.e_plane.sidelobe, lobe.h_plane.sidelobe);
  return fmt::format("{:11.1f}{:9.1f}", lobe.peak.theta, lobe.peak.phi) +
         log_cell(lobe.e_plane.beamwidth, 13) + log_cell(lobe.h_plane.beamwidth, 13) +
         log_cell(sidelobe ? std::optional(power_decibels(*sidelobe)) : sidelobe, 14) +
         log_cell(solve.far_field_scales.radiation_efficiency(), 11);
}

std::string sar_row(double /*hz*/, const SolveResults& solve) {
  if (!solve.sar) return {};
  std::string row = log_cell(solve.sar->absorbed, 13) + log_cell(solve.sar->whole_body(), 13);
  for (const auto& peak : {std::optional(solve.sar->local), solve.sar->over_1g, solve.sar->over_10g})
    row += log_cell(peak ? std::optional(peak->value) : std::nullopt, 13);
  return row;
}

std::string reflectance_row(double /*hz*/, const SolveResults& solve) {
  if (!solve.reflectance) return {};
  const double transmittance = solve.transmittance.value_or(0);
  return fmt::format("{:12.6f}{:14.6f}{:12.6f}", *solve.reflectance, transmittance,
                     1 - *solve.reflectance - transmittance);
}

std::string beam_row(double /*hz*/, const SolveResults& solve) {
  if (!solve.beam_coupling) return {};
  return fmt::format("{:12.6f}{:12.3f}", *solve.beam_coupling, power_decibels(*solve.beam_coupling));
}

std::string eigenmode_block(const RunResults& run) {
  if (!run.eigenmodes) return {};
  std::string text = fmt::format(
      "=== eigenmodes, from {} solves of {} iterations in all ===\n  mode  frequency[Hz]            Q\n",
      run.eigenmodes->solves, run.eigenmodes->iterations);
  for (int number = 0; const Eigenmode& mode : run.modes())
    append(text, "  {:4} {:14.7e} {:>12.6g}\n", ++number, mode.hz, mode.q());
  return text;
}

}  // namespace

std::string port_mode_tables(const RunResults& run) {
  std::array<std::string, 2> rows;
  for (const FrequencyResults& frequency : run.frequencies) {
    for (const PortMode& mode : frequency.modes) {
      const std::string name = one_line(run.description().ports[mode.port].name);
      append(rows[0], "  {:13.5e} {:11.6f} {:11.3e} {:11.3f} {:11.3f} {:12.5e}  {}{}\n", frequency.hz,
             mode.index.real(), mode.index.imag(), mode.impedance.real(), mode.impedance.imag(),
             mode.cutoff_hz, name, mode.cut_off ? "  CUT OFF" : "");
      if (mode.cut_off) continue;
      append(rows[1], "  {:13.5e} {:11.6f} {:11.4e} {:11.4f}  {}\n", frequency.hz, mode.group_index,
             mode.loss_db_per_m(frequency.hz), mode.te_fraction, name);
    }
  }
  if (rows[0].empty()) return {};
  return "=== port modes ===\n  frequency[Hz]   Re(index)   Im(index)  Re(Z)[ohm]  Im(Z)[ohm]   cutoff[Hz]  "
         "port\n" +
         rows[0] +
         "=== group index and loss ===\n  frequency[Hz] group-index  loss[dB/m] TE-fraction  port\n" +
         rows[1];
}

std::string log_tables(const RunResults& run) {
  const deck::Description& description = run.description();
  Frequencies swept;
  for (const FrequencyResults& frequency : run.frequencies) {
    if (std::ranges::binary_search(description.frequencies, frequency.hz)) swept.push_back(&frequency);
  }
  const auto cross_section_row = [&](double hz, const SolveResults& solve) -> std::string {
    if (!solve.cross_section || !description.wants_fields_at(hz)) return {};
    return fmt::format("  {:12.4e}  {:12.4e}", solve.cross_section->backward, solve.cross_section->forward);
  };

  std::string text = port_mode_tables(run) + impedance_block(run, swept);
  text += phasor_block("S-parameters", 'S', swept, s_columns);
  text += phasor_block("coupling", 'C', swept, &FrequencyResults::coupling);
  text += solve_block(run, "cross section", "backward[m*m]  forward[m*m]", cross_section_row);
  text += solve_block(run, "total cross section",
                      "scattering[m*m] absorption[m*m] extinction[m*m] optical-theorem[%]",
                      total_cross_section_row);
  text += solve_block(run, "reflectance", "reflectance transmittance absorptance", reflectance_row);
  text += solve_block(run, "power", " accepted[W]  radiated[W]      lost[W]", power_row);
  text +=
      solve_block(run, "peak gain, in the directions computed",
                  "theta[deg] phi[deg] directivity[dBi]        gain[dBi]    realised[dBi]", peak_gain_row);
  text += solve_block(run, "main lobe",
                      "theta[deg] phi[deg] E-width[deg] H-width[deg] side-lobe[dB] efficiency", lobe_row);
  text +=
      solve_block(run, "SAR", " absorbed[W]  whole[W/kg]  local[W/kg]     1g[W/kg]    10g[W/kg]", sar_row);
  text += solve_block(run, "coupling into the beam", "       share          dB", beam_row);
  return text + eigenmode_block(run);
}

}  // namespace oth
