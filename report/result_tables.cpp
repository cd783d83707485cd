#include "report/result_tables.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "network/circuit_values.hpp"
#include "results/polarisation.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t most_columns = 24;

/// Calls `work` with each solve and the first cells of a row about it.
template <class Work>
void for_each_solve(const RunResults& run, const Work& work) {
  for (const FrequencyResults& frequency : run.frequencies) {
    for (const SolveResults& solve : frequency.solves)
      work(solve, Row{spectral_text(frequency.hz), solve.source});
  }
}

void add_row(Table& table, Row start, const Row& rest) {
  start.insert(start.end(), rest.begin(), rest.end());
  table.rows.push_back(std::move(start));
}

void drop_empty_columns(Table& table) {
  const std::string nothing = number_text(std::nan(""));
  for (int column = std::ssize(table.columns) - 1; column >= 0; --column) {
    if (!std::ranges::all_of(table.rows, [&](const Row& row) { return row[column] == nothing; })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (Row& row : table.rows) row.erase(row.begin() + column);
  }
}

std::string optional_text(const std::optional<double>& value) {
  return number_text(value.value_or(std::nan("")));
}

std::string decibel_text(const std::optional<double>& power_ratio, double factor = 1) {
  return number_text(power_ratio ? power_decibels(*power_ratio * factor) : std::nan(""));
}

std::string point_text(const std::array<double, 3>& at, const deck::LengthUnit& unit) {
  return fmt::format("{:.5g}, {:.5g}, {:.5g}", at[0] / unit.metres, at[1] / unit.metres, at[2] / unit.metres);
}

Table lobe_table(const RunResults& run) {
  Table lobes{"Main lobe",
              {"Frequency", "Source", "Theta (deg)", "Phi (deg)", "Gain (dBi)", "E-plane width (deg)",
               "H-plane width (deg)", "E-plane side lobe (dB)", "H-plane side lobe (dB)",
               "Front to back (dB)", "Axial ratio (dB)", "Radiation efficiency", "Total efficiency"}};
  for_each_solve(run, [&](const SolveResults& solve, const Row& start) {
    if (!solve.main_lobe) return;
    const auto& [peak, front_to_back, e_plane, h_plane] = *solve.main_lobe;
    const FarFieldScales& scales = solve.far_field_scales;
    add_row(
        lobes, start,
        {number_text(peak.theta), number_text(peak.phi), decibel_text(scales.gain, peak.intensity()),
         optional_text(e_plane.beamwidth), optional_text(h_plane.beamwidth), decibel_text(e_plane.sidelobe),
         decibel_text(h_plane.sidelobe), decibel_text(front_to_back), number_text(axial_ratio_decibels(peak)),
         optional_text(scales.radiation_efficiency()), optional_text(scales.total_efficiency())});
  });
  drop_empty_columns(lobes);
  return lobes;
}

Table active_table(const RunResults& run) {
  const deck::Description& description = run.description();
  Table active{"Active S",
               {"Frequency", "Drive", "Port", "Incident wave (root W)", "Active S (dB)", "Phase (deg)"}};
  for (const FrequencyResults& frequency : run.frequencies) {
    if (frequency.solves.empty()) continue;
    for (const deck::Drive& drive : description.drives) {
      const std::vector<Phasor> reflections = active_s(drive, frequency);
      for (std::size_t port = 0; port < reflections.size(); ++port) {
        if (drive.weights[port] == 0.0) continue;
        active.rows.push_back({spectral_text(frequency.hz), drive.name, description.ports[port].name,
                               phasor_text(drive.weights[port]),
                               number_text(amplitude_decibels(std::abs(reflections[port]))),
                               number_text(phase_degrees(reflections[port]))});
      }
    }
  }
  return active;
}

}  // namespace

std::string number_text(double value) { return std::isnan(value) ? "\u2013" : fmt::format("{:.5g}", value); }

std::string phasor_text(Phasor value) {
  const double noise = 1e-13 * std::abs(value);
  if (std::abs(value.real()) < noise) value.real(0);
  if (std::abs(value.imag()) < noise) value.imag(0);
  return value.imag() == 0 ? number_text(value.real())
                           : fmt::format("{:.5g}{:+.5g}j", value.real(), value.imag());
}

std::span<const Series> add_columns(Table& table, const std::vector<Series>& series) {
  const auto shown = std::span(series).first(std::min(series.size(), most_columns));
  for (const Series& column : shown) table.columns.push_back(column.quantity.label());
  if (shown.size() < series.size())
    table.caption += fmt::format(", {} of {} columns", shown.size(), series.size());
  return shown;
}

std::vector<Series> tdr_series(const RunResults& run) {
  const deck::Description& description = run.description();
  std::vector<Series> series;
  for (std::size_t pair = 0; pair < description.pairs.size(); ++pair) {
    const auto [positive, negative] = description.pairs[pair].ports;
    const std::string name = description.ports[positive].name + " and " + description.ports[negative].name;
    series.push_back(
        {{"Differential impedance", name + ", differential", "ohm"}, run.tdr->differential[pair]});
    series.push_back({{"Common-mode impedance", name + ", common", "ohm"}, run.tdr->common[pair]});
  }
  for (std::size_t port = 0; port < description.ports.size(); ++port)
    series.push_back({{"Impedance", description.ports[port].name, "ohm"}, run.tdr->ports[port]});
  return series;
}

std::vector<Table> tdr_tables(const RunResults& run) {
  const std::vector<Series> series = tdr_series(run);
  Table traces{"Values", {"Time (ns)"}};
  const auto shown = add_columns(traces, series);
  for (std::size_t t = 0; t < run.tdr->seconds.size(); ++t) {
    Row& row = traces.rows.emplace_back(Row{number_text(1e9 * run.tdr->seconds[t])});
    for (const Series& column : shown) row.push_back(number_text(column.values[t]));
  }
  return {traces};
}

std::string q_text(const Eigenmode& mode) {
  if (std::isnan(mode.linewidth)) return "unknown";
  return mode.linewidth == 0 ? "infinite" : number_text(mode.q());
}

std::vector<Table> eigenmode_tables(const RunResults& run) {
  Table modes{"Resonances", {"Mode", "Frequency", "Q", "Linewidth"}};
  for (const Eigenmode& mode : run.modes()) {
    modes.rows.push_back({std::to_string(modes.rows.size() + 1), spectral_text(mode.hz), q_text(mode),
                          mode.linewidth > 0 ? frequency_text(mode.linewidth) : number_text(mode.linewidth)});
  }
  return {modes};
}

std::vector<Table> sar_tables(const RunResults& run) {
  const deck::LengthUnit& unit = run.description().units;
  const std::string at = "At (" + unit.name + ")";
  Table peaks{"Peaks, in W/kg", {"Frequency", "Source", "Over 1 g", at, "Over 10 g", at, "Local", at}};
  Table totals{"All of the tissue",
               {"Frequency", "Source", "Absorbed (W)", "Mass (kg)", "Whole-body SAR (W/kg)"}};
  for_each_solve(run, [&](const SolveResults& solve, const Row& start) {
    if (!solve.sar) return;
    const Sar& sar = *solve.sar;
    Row row;
    for (const auto& peak : {sar.over_1g, sar.over_10g, std::optional(sar.local)}) {
      row.push_back(number_text(peak ? peak->value : std::nan("")));
      row.push_back(peak ? point_text(peak->at, unit) : "");
    }
    add_row(peaks, start, row);
    add_row(totals, start, {number_text(sar.absorbed), number_text(sar.mass), number_text(sar.whole_body())});
  });
  return {peaks, totals};
}

std::vector<Table> model_tables(const RunResults& run) {
  const deck::Description& description = run.description();
  const auto& [unit, metres] = description.units;
  Table mesh{"Mesh, in " + unit, {"Axis", "From", "To", "Cells", "Smallest cell", "Largest cell"}};
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& lines = run.model.lines(axis);
    std::vector<double> widths(lines.size() - 1);
    std::transform(lines.begin() + 1, lines.end(), lines.begin(), widths.begin(), std::minus{});
    const auto [smallest, largest] = std::ranges::minmax(widths);
    mesh.rows.push_back({std::string(1, "xyz"[axis]), number_text(lines.front() / metres),
                         number_text(lines.back() / metres), std::to_string(widths.size()),
                         number_text(smallest / metres), number_text(largest / metres)});
  }

  const double hz = description.frequencies[description.frequencies.size() / 2];
  Table materials{"Materials at " + spectral_text(hz), {"Name", "Permittivity", "Permeability"}};
  std::set<int> used{description.background};
  for (const deck::Body& body : description.bodies) used.insert(body.material);
  for (const int index : used) {
    const deck::Material& material = description.materials[index];
    materials.rows.push_back({material.name + (index == description.background ? " (background)" : ""),
                              material.pec ? "perfect conductor" : phasor_text(material.permittivity(hz)),
                              material.pec ? "" : phasor_text(material.permeability(hz))});
  }

  Table parameters{"Parameters", {"Name", "Value", "Unit"}};
  for (const deck::Parameter& parameter : description.parameters) {
    parameters.rows.push_back(
        {parameter.name, phasor_text({parameter.value, parameter.imaginary}), parameter.unit});
  }
  mesh.minor = materials.minor = parameters.minor = !run.frequencies.empty() || run.eigenmodes;
  return {mesh, materials, parameters};
}

std::vector<Table> sweep_tables(const RunResults& run, const std::vector<Series>& series) {
  Table values{"Values", {"Frequency"}};
  const auto shown = add_columns(values, series);
  for (std::size_t i = 0; i < run.frequencies.size() && !shown.empty(); ++i) {
    const FrequencyResults& frequency = run.frequencies[i];
    Row& row = values.rows.emplace_back(
        Row{spectral_text(frequency.hz) + (frequency.interpolated() ? " (interpolated)" : "")});
    for (const Series& column : shown) row.push_back(number_text(column.values[i]));
  }

  Table losses{"Loss in bodies, loads and idle ports", {"Frequency", "Source", "Name", "Lost (W)"}};
  Table orders{"Diffraction orders",
               {"Frequency", "Source", "Side", "m", "n", "Theta (deg)", "Phi (deg)", "Share of power"}};
  for_each_solve(run, [&](const SolveResults& solve, const Row& start) {
    if (solve.power) {
      for (const auto& [body, watts] : solve.power->lost_by_body)
        add_row(losses, start, {body, number_text(watts)});
    }
    for (const DiffractionOrder& order : solve.orders) {
      add_row(
          orders, start,
          {order.reflected ? "reflected" : "transmitted", std::to_string(order.m), std::to_string(order.n),
           number_text(order.theta), number_text(order.phi), number_text(order.power)});
    }
  });
  return {values, active_table(run), losses, orders};
}

std::vector<Table> pattern_tables(const RunResults& run) {
  Table peaks{"Strongest of the directions computed",
              {"Frequency", "Source", "Theta (deg)", "Phi (deg)", "Directivity (dBi)", "Gain (dBi)",
               "Realised gain (dBi)", "Bistatic RCS (dBsm)"}};
  for_each_solve(run, [&](const SolveResults& solve, const Row& start) {
    const FarFieldSample* peak = pattern_peak(solve);
    if (peak == nullptr) return;
    const auto level = [&](const std::optional<double>& scale) {
      return decibel_text(scale, peak->intensity());
    };
    const FarFieldScales& scales = solve.far_field_scales;
    add_row(peaks, start,
            {number_text(peak->theta), number_text(peak->phi), level(scales.directivity), level(scales.gain),
             level(scales.realized_gain), level(scales.rcs)});
  });
  drop_empty_columns(peaks);
  return {peaks, lobe_table(run)};
}

std::vector<Table> probe_tables(const RunResults& run) {
  const deck::LengthUnit& unit = run.description().units;
  Table probes{
      "Probes",
      {"Frequency", "Source", "At (" + unit.name + ")", "Ex (V/m)", "Ey", "Ez", "Hx (A/m)", "Hy", "Hz"}};
  const auto add = [&](const SolveResults& solve, const Row& start) {
    for (const auto& [at, e, h] : solve.probes) {
      Row row{point_text(at, unit)};
      for (const Phasor value : {e[0], e[1], e[2], h[0], h[1], h[2]}) row.push_back(phasor_text(value));
      add_row(probes, start, row);
    }
  };
  for_each_solve(run, add);
  for (const Eigenmode& mode : run.modes()) add(mode.field, {spectral_text(mode.hz), mode.field.source});
  return {probes};
}

std::vector<Table> solver_tables(const RunResults& run) {
  Table solves{"Solves",
               {"Frequency", "Source", "Method", "Preconditioner", "Iterations", "True residual", "Seconds",
                "Converged"}};
  for_each_solve(run, [&](const SolveResults& solve, const Row& start) {
    const SolveReport& report = solve.report;
    add_row(solves, start,
            {name_of(report.method), name_of(report.preconditioner), std::to_string(report.iterations),
             fmt::format("{:.2e}", report.residual), fmt::format("{:.3f}", report.seconds),
             report.converged() ? "yes" : "NO"});
  });
  return {solves};
}

}  // namespace oth
