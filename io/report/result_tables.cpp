#include "io/report/result_tables.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "results/text.hpp"

namespace oth {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t most_columns = 24;

std::string phasor_text(Phasor value) {
  return value.imag() == 0 ? number_text(value.real())
                           : fmt::format("{:.5g}{:+.5g}j", value.real(), value.imag());
}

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

Table mode_table(const RunResults& run) {
  Table modes{"Port modes",
              {"Frequency", "Port", "Effective index", "Impedance (ohm)", "Cut-off", "Propagates"}};
  for (const FrequencyResults& frequency : run.frequencies) {
    for (const PortMode& mode : frequency.modes) {
      modes.rows.push_back({spectral_text(frequency.hz), run.description().ports[mode.port].name,
                            phasor_text(mode.index), phasor_text(mode.impedance),
                            mode.cutoff_hz > 0 ? spectral_text(mode.cutoff_hz) : "none",
                            mode.cut_off ? "NO" : "yes"});
    }
  }
  return modes;
}

/// A series is shown by its least or its greatest value, whichever its designer is after.
struct Highlight {
  const char* name;
  const char* label_over_band;
  double sign;
};

constexpr Highlight highlights[] = {{"S11", "Lowest S11", -1},
                                    {"Reflection", "Lowest reflection", -1},
                                    {"S21", "Highest S21", 1},
                                    {"Peak gain", "Peak gain", 1},
                                    {"Backward", "Highest backscatter", 1},
                                    {"Total scattering", "Highest total scattering", 1},
                                    {"Reflectance", "Highest reflectance", 1},
                                    {"Transmittance", "Highest transmittance", 1}};

}  // namespace

std::string number_text(double value) { return std::isnan(value) ? "\u2013" : fmt::format("{:.5g}", value); }

std::span<const Series> add_columns(Table& table, const std::vector<Series>& series) {
  const auto shown = std::span(series).first(std::min(series.size(), most_columns));
  for (const Series& column : shown) table.columns.push_back(column.quantity.label());
  if (shown.size() < series.size())
    table.caption += fmt::format(", {} of {} columns", shown.size(), series.size());
  return shown;
}

std::vector<Page::Figure> key_figures(const RunResults& run, const std::vector<Series>& series) {
  std::vector<Page::Figure> figures;
  for (const Highlight& highlight : highlights) {
    const auto found =
        std::ranges::find_if(series, [&](const Series& s) { return s.quantity.name == highlight.name; });
    if (found == series.end()) continue;
    const auto best = std::ranges::max_element(found->values, {}, [&](double value) {
      return std::isnan(value) ? -HUGE_VAL : highlight.sign * value;
    });
    const std::string& unit = found->quantity.unit;
    figures.push_back({found->values.size() > 1 ? highlight.label_over_band : highlight.name,
                       fmt::format("{:.4g} {}", *best, unit == "m^2" ? "m\u00b2" : unit),
                       "at " + spectral_text(run.frequencies[best - found->values.begin()].hz)});
  }
  const std::vector<double> hz = run.description().all_frequencies();
  figures.push_back(
      {"Frequency", frequency_text(hz.front()),
       hz.size() > 1 ? fmt::format("to {}, {} points", frequency_text(hz.back()), hz.size()) : ""});
  const Point3 cells = run.model.cells();
  figures.push_back({"Cells", fmt::format("{} \u00d7 {} \u00d7 {}", cells[0], cells[1], cells[2]),
                     "boundary " + boundary_text(run.description())});
  if (const auto& accuracy = run.accuracy) {
    std::string detail =
        accuracy->known() ? accuracy->quantity + " at " + spectral_text(accuracy->hz) + "; " : "";
    append(detail, "{} the target of {:g}", accuracy->met() ? "meets" : "MISSES", accuracy->target);
    figures.push_back({"Estimated error",
                       accuracy->known() ? fmt::format("{:.2g}", accuracy->estimate) : "unknown", detail});
  }
  int solves = 0;
  double seconds = 0;
  for_each_solve(run, [&](const SolveResults& solve, const Row& /*start*/) {
    ++solves;
    seconds += solve.report.seconds;
  });
  if (solves > 0) {
    figures.push_back({fmt::format("{} solve{}", solves, solves > 1 ? "s" : ""),
                       fmt::format("{:.2f} s", seconds), run.device});
  }
  return figures;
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
  return {mesh, materials, parameters};
}

std::vector<Table> sweep_tables(const RunResults& run, const std::vector<Series>& series) {
  Table values{"Values", {"Frequency"}};
  const auto shown = add_columns(values, series);
  for (std::size_t i = 0; i < run.frequencies.size() && !shown.empty(); ++i) {
    const FrequencyResults& frequency = run.frequencies[i];
    Row& row = values.rows.emplace_back(
        Row{spectral_text(frequency.hz) + (frequency.solves.empty() ? " (interpolated)" : "")});
    for (const Series& column : shown) row.push_back(number_text(column.values[i]));
  }

  Table losses{"Loss by body", {"Frequency", "Source", "Body", "Lost (W)"}};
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
  return {values, mode_table(run), losses, orders};
}

std::vector<Table> pattern_tables(const RunResults& run) {
  Table peaks{"Strongest of the directions computed",
              {"Frequency", "Source", "Theta (deg)", "Phi (deg)", "Directivity (dBi)", "Gain (dBi)",
               "Realised gain (dBi)", "Bistatic RCS (dBsm)"}};
  for_each_solve(run, [&](const SolveResults& solve, const Row& start) {
    const FarFieldSample* peak = pattern_peak(solve);
    if (peak == nullptr) return;
    const auto level = [&](const std::optional<double>& scale) {
      return number_text(scale ? power_decibels(*scale * peak->intensity()) : std::nan(""));
    };
    const FarFieldScales& scales = solve.far_field_scales;
    add_row(peaks, start,
            {number_text(peak->theta), number_text(peak->phi), level(scales.directivity), level(scales.gain),
             level(scales.realized_gain), level(scales.rcs)});
  });
  drop_empty_columns(peaks);
  return {peaks};
}

std::vector<Table> probe_tables(const RunResults& run) {
  const deck::LengthUnit& unit = run.description().units;
  Table probes{
      "Probes",
      {"Frequency", "Source", "At (" + unit.name + ")", "Ex (V/m)", "Ey", "Ez", "Hx (A/m)", "Hy", "Hz"}};
  for_each_solve(run, [&](const SolveResults& solve, const Row& start) {
    for (const auto& [at, e, h] : solve.probes) {
      Row row{fmt::format("{:.5g}, {:.5g}, {:.5g}", at[0] / unit.metres, at[1] / unit.metres,
                          at[2] / unit.metres)};
      for (const Phasor value : {e[0], e[1], e[2], h[0], h[1], h[2]}) row.push_back(phasor_text(value));
      add_row(probes, start, row);
    }
  });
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
