#include "report/plot_data.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/key_figures.hpp"
#include "report/port_modes.hpp"
#include "report/result_tables.hpp"
#include "report/thinning.hpp"
#include "results/polarisation.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

using PlotJson = nlohmann::json;

// Each of these fills between 1 and 4.5 MB of the page. Plotly itself takes up to 9.
constexpr std::size_t most_faces = 90'000;
constexpr std::size_t most_series_values = 80'000;
constexpr std::size_t most_pattern_samples = 45'000;
constexpr std::size_t most_field_nodes = 60'000;
constexpr std::size_t most_current_places = 30'000;
constexpr std::size_t most_current_values = 120'000;
constexpr std::size_t most_tdr_values = 20'000;
/// Of the solves that one control or plot offers, and of the requests of one kind.
constexpr std::size_t most_views = 21;
constexpr std::size_t most_history_points = 300;

/// To six digits, which is then its shortest text.
double rounded(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const double scale = std::pow(10.0, 5 - std::floor(std::log10(std::abs(value))));
  return std::round(value * scale) / scale;
}

struct View {
  std::string label;
  double hz;
  const SolveResults* solve;
};

/// At most `most` of the solves that `has` something, the drives before the rest. The first is that of the
/// first drive or port with the best match.
std::vector<View> choose_views(const RunResults& run, std::size_t most,
                               const std::function<bool(const SolveResults&)>& has) {
  std::vector<View> chosen;
  for (const bool drives : {true, false}) {
    std::vector<View> all;
    std::size_t best = 0;
    double best_reflection = HUGE_VAL;
    for (const FrequencyResults& frequency : run.frequencies) {
      for (int source = 0; source < std::ssize(frequency.solves); ++source) {
        const SolveResults& solve = frequency.solves[source];
        if ((run.model.drive(source) != nullptr) != drives || !has(solve)) continue;
        if (!frequency.zin.empty() && std::abs(frequency.zin[0].reflection()) < best_reflection) {
          best_reflection = std::abs(frequency.zin[0].reflection());
          best = all.size();
        }
        all.push_back({spectral_text(frequency.hz) + (frequency.solves.size() > 1 ? ", " + solve.source : ""),
                       frequency.hz, &solve});
      }
    }
    if (all.empty() || chosen.size() == most) continue;
    chosen.push_back(all[best]);
    for (const std::size_t index : spread(all.size() - 1, most - chosen.size()))
      chosen.push_back(all[index + (index >= best ? 1 : 0)]);
  }
  return chosen;
}

/// As many views as fit if each takes `each` of `budget`.
std::size_t views_within(std::size_t budget, std::size_t each) {
  return std::clamp<std::size_t>(budget / std::max<std::size_t>(each, 1), 1, most_views);
}

std::vector<int> flattened(const std::vector<NodeExtent>& extents) {
  std::vector<int> numbers;
  for (const NodeExtent& extent : extents) numbers.insert(numbers.end(), extent.begin(), extent.end());
  return numbers;
}

PlotJson model_data(const RunResults& run, const MeshedGeometry& geometry) {
  const deck::Description& description = run.description();
  const auto in_units = [&](auto lengths) {
    for (double& length : lengths) length /= description.units.metres;
    return lengths;
  };
  const std::array lines{run.model.lines(0), run.model.lines(1), run.model.lines(2)};
  const DrawnGeometry drawn = thin_geometry(geometry.materials, lines, most_faces);
  PlotJson data{{"unit", description.units.name},
                {"lines", {in_units(lines[0]), in_units(lines[1]), in_units(lines[2])}},
                {"stride", drawn.stride},
                {"materials", PlotJson::array()},
                {"elements", PlotJson::array()}};
  for (const DrawnMaterial& material : drawn.materials) {
    data["materials"].push_back({{"name", description.materials[material.material].name},
                                 {"metal", material.metal},
                                 {"faces", flattened(material.faces)},
                                 {"wires", flattened(material.wires)}});
  }
  static constexpr const char* kinds[] = {"port", "feed", "load", "point", "current"};
  for (const std::size_t index : spread(geometry.elements.size(), 2000)) {
    const MeshedElement& element = geometry.elements[index];
    data["elements"].push_back({{"kind", kinds[static_cast<int>(element.kind)]},
                                {"name", element.name},
                                {"low", in_units(element.extent.low)},
                                {"high", in_units(element.extent.high)},
                                {"line", element.is_line}});
  }
  data["thin_wires"] = PlotJson::array();
  for (const std::size_t index : spread(geometry.thin_wires.size(), most_faces))
    data["thin_wires"].push_back(
        {in_units(geometry.thin_wires[index][0]), in_units(geometry.thin_wires[index][1])});
  if (description.plane_wave) data["wave"] = {description.plane_wave->theta, description.plane_wave->phi};
  if (description.beam) data["wave"] = {description.beam->theta, description.beam->phi, "beam"};
  return data;
}

/// In tenths of a decibel below the peak.
PlotJson current_levels(const std::vector<double>& sizes) {
  const double peak = sizes.empty() ? 0 : std::ranges::max(sizes);
  std::vector<int> levels(sizes.size());
  std::ranges::transform(sizes, levels.begin(), [&](double size) {
    return size > 1e-4 * peak ? static_cast<int>(-10 * amplitude_decibels(size / peak)) : 800;
  });
  return {{"peak", rounded(peak)}, {"levels", levels}};
}

PlotJson currents_data(const RunResults& run) {
  const auto has_currents = [](const SolveResults& solve) { return !solve.currents.empty(); };
  const std::vector<View> first = choose_views(run, 1, has_currents);
  if (first.empty()) return {};
  const MetalCurrents& places = first[0].solve->currents;
  std::vector<Extent> extents;
  extents.reserve(places.patches.size());
  for (const MetalCurrents::Patch& patch : places.patches)
    extents.push_back({patch.corners[0], patch.corners[1]});
  const auto faces =
      thin_faces(extents, {run.model.lines(0), run.model.lines(1), run.model.lines(2)}, most_current_places);
  const auto lines = spread(places.lines.size(), most_current_places / 10);
  PlotJson data{{"faces", PlotJson::array()}, {"lines", PlotJson::array()}};
  for (const auto& face : faces) {
    for (const int line : face.first) data["faces"].push_back(line);
  }
  for (const std::size_t line : lines) {
    auto ends = places.lines[line].ends;
    for (auto& end : ends) {
      for (double& position : end) position = rounded(position / run.description().units.metres);
    }
    data["lines"].push_back(ends);
  }
  for (const auto& [label, hz, solve] :
       choose_views(run, views_within(most_current_values, faces.size() + lines.size()), has_currents)) {
    std::array<std::vector<double>, 2> sizes;
    for (const auto& face : faces) {
      const Phasor3& density = solve->currents.patches[face.second].density;
      sizes[0].push_back(std::sqrt(std::norm(density[0]) + std::norm(density[1]) + std::norm(density[2])));
    }
    for (const std::size_t line : lines) sizes[1].push_back(std::abs(solve->currents.lines[line].current));
    data["views"].push_back({{"label", label},
                             {"hz", hz},
                             {"faces", current_levels(sizes[0])},
                             {"lines", current_levels(sizes[1])}});
  }
  return data;
}

PlotJson series_data(std::span<const Series> series, const std::vector<std::size_t>& rows) {
  PlotJson data = PlotJson::array();
  for (const auto& [quantity, values] : series) {
    std::vector<double> kept(rows.size());
    std::ranges::transform(rows, kept.begin(), [&](std::size_t row) { return rounded(values[row]); });
    data.push_back(
        {{"group", quantity.group}, {"name", quantity.name}, {"unit", quantity.unit}, {"values", kept}});
  }
  return data;
}

/// Of many ports, the S-parameters that come first: those of the first ones driven.
std::vector<Series> readable_series(const std::vector<Series>& series) {
  std::map<std::string, int> counts;
  std::vector<Series> kept;
  std::ranges::copy_if(series, std::back_inserter(kept),
                       [&](const Series& s) { return ++counts[s.quantity.group] <= 16; });
  return kept;
}

PlotJson sweep_data(const RunResults& run, const std::vector<Series>& all_series) {
  const std::vector<Series> series = readable_series(all_series);
  const auto rows = spread(run.frequencies.size(), most_series_values / series.size());
  const std::vector<std::string> names = terminal_names(run.description());
  PlotJson data{{"series", series_data(series, rows)},
                {"groups", plotted_groups(run, series)},
                {"smith", PlotJson::array()}};
  for (const std::size_t row : rows) {
    data["hz"].push_back(run.frequencies[row].hz);
    data["solved"].push_back(!run.frequencies[row].interpolated());
  }
  const std::size_t charted = is_light(run.frequencies[0].hz) ? 0 : run.frequencies[0].zin.size();
  for (std::size_t terminal = 0; terminal < std::min<std::size_t>(charted, 8); ++terminal) {
    PlotJson curve{{"name", names[terminal]}};
    for (const std::size_t row : spread(run.frequencies.size(), 1001)) {
      const InputImpedance& zin = run.frequencies[row].zin[terminal];
      curve["points"].push_back({run.frequencies[row].hz, rounded(zin.reflection().real()),
                                 rounded(zin.reflection().imag()), rounded(zin.reference)});
    }
    data["smith"].push_back(std::move(curve));
  }
  return data;
}

PlotJson tdr_data(const RunResults& run) {
  const std::vector<Series> series = readable_series(tdr_series(run));
  const auto rows = spread(run.tdr->seconds.size(), most_tdr_values / series.size());
  PlotJson data{{"series", series_data(series, rows)}};
  for (const std::size_t row : rows) data["ns"].push_back(rounded(1e9 * run.tdr->seconds[row]));
  return data;
}

/// Levels in hundredths of a decibel, by polarisation.
PlotJson pattern_levels(std::span<const FarFieldSample> samples, const std::vector<std::size_t>& kept,
                        double scale) {
  std::array<std::vector<int>, 6> levels;
  for (const std::size_t index : kept) {
    const Polarisation parts = polarisation(samples[index], scale);
    const auto [x, y] = ludwig_parts({0, samples[index].phi, parts.theta, parts.phi});
    const std::array amplitudes{std::abs(parts.theta), std::abs(parts.phi), parts.rhcp, parts.lhcp,
                                std::abs(x),           std::abs(y)};
    for (std::size_t part = 0; part < levels.size(); ++part)
      levels[part].push_back(std::lround(100 * amplitude_decibels(amplitudes[part])));
  }
  return levels;
}

PlotJson grid_data(const deck::FarFieldGrid& grid, std::span<const FarFieldSample> samples, double scale,
                   std::size_t budget) {
  const auto [rows, columns] = spread_grid({grid.theta.size(), grid.phi.size()}, budget);
  PlotJson data;
  std::vector<std::size_t> kept;
  for (const std::size_t row : rows) {
    data["theta"].push_back(rounded(grid.theta[row]));
    for (const std::size_t column : columns) kept.push_back(row * grid.phi.size() + column);
  }
  for (const std::size_t column : columns) data["phi"].push_back(rounded(grid.phi[column]));
  data["levels"] = pattern_levels(samples, kept, scale);
  return data;
}

PlotJson cut_data(const deck::FarFieldCut& cut, std::span<const FarFieldSample> samples, double scale) {
  const auto kept = spread(samples.size(), 721);
  const deck::Angles second = cut.direction(1);
  const bool conical =
      cut.plane == deck::FarFieldCut::Plane::z || cut.plane == deck::FarFieldCut::Plane::horizontal;
  PlotJson data{{"conical", conical},
                {"fixed", conical ? second.theta : second.phi},
                {"levels", pattern_levels(samples, kept, scale)}};
  for (const std::size_t index : kept) data["angles"].push_back(rounded(360.0 * index / cut.divisions));
  return data;
}

PlotJson patterns_data(const RunResults& run) {
  const deck::Outputs& outputs = run.description().outputs;
  const std::size_t cuts = std::min(outputs.cuts.size(), most_views);
  std::size_t each = outputs.far_field ? outputs.far_field->theta.size() * outputs.far_field->phi.size() : 0;
  for (std::size_t cut = 0; cut < cuts; ++cut) each += 2 * std::min(outputs.cuts[cut].divisions + 1, 721);
  PlotJson data = PlotJson::array();
  if (each == 0) return data;

  const auto has_pattern = [](const SolveResults& solve) { return pattern_peak(solve) != nullptr; };
  const auto views =
      choose_views(run, std::max<std::size_t>(views_within(most_pattern_samples, each), 3), has_pattern);
  for (const auto& [label, hz, solve] : views) {
    const FarFieldScales& scales = solve->far_field_scales;
    const double scale = scales.rcs.value_or(scales.gain.value_or(scales.directivity.value_or(1)));
    const Patterns patterns = patterns_of(*solve, outputs);
    PlotJson view{{"label", label},
                  {"hz", hz},
                  {"quantity", scales.rcs           ? "Bistatic RCS"
                               : scales.gain        ? "Gain"
                               : scales.directivity ? "Directivity"
                                                    : "rE"},
                  {"unit", scales.rcs                          ? "dBsm"
                           : scales.gain || scales.directivity ? "dBi"
                                                               : "dBV"},
                  {"cuts", PlotJson::array()}};
    if (outputs.far_field)
      view["grid"] = grid_data(*outputs.far_field, patterns.grid, scale, most_pattern_samples / views.size());
    for (std::size_t cut = 0; cut < cuts; ++cut)
      view["cuts"].push_back(cut_data(outputs.cuts[cut], patterns.cuts[cut], scale));
    data.push_back(std::move(view));
  }
  return data;
}

PlotJson field_values(const std::vector<Phasor3>& field, const std::vector<std::size_t>& kept) {
  const auto [scale, roots] = signed_roots(field, kept);
  return {{"scale", scale}, {"roots", roots}};
}

/// A plane, or a line, which is a plane one node wide.
struct FieldRequest {
  std::function<const NearField&(const SolveResults&)> field_of;
  std::array<int, 2> axes;
  deck::FieldComponent component;
  bool incident;
  bool line;
};

std::vector<FieldRequest> field_requests(const deck::Outputs& outputs) {
  std::vector<FieldRequest> requests;
  for (const std::size_t i : spread(outputs.planes.size(), most_views)) {
    const deck::FieldPlane& plane = outputs.planes[i];
    requests.push_back({[i](const SolveResults& solve) -> auto& { return solve.planes.at(i); },
                        deck::axes_across(plane.normal), plane.component, plane.incident, false});
  }
  for (const std::size_t i : spread(outputs.lines.size(), most_views)) {
    const deck::FieldLine& line = outputs.lines[i];
    requests.push_back({[i](const SolveResults& solve) -> auto& { return solve.lines.at(i); },
                        {line.axis, (line.axis + 1) % 3},
                        line.component,
                        line.incident,
                        true});
  }
  return requests;
}

PlotJson field_data(const FieldRequest& request, const std::vector<View>& views, double share) {
  const Box& nodes = request.field_of(*views[0].solve).nodes;
  const auto [u, v] = request.axes;
  const auto [columns, rows] =
      spread_grid({std::size_t(nodes.size(u)), std::size_t(nodes.size(v))}, std::ceil(share * nodes.sites()));
  std::vector<std::size_t> kept;
  for (const std::size_t row : rows) {
    for (const std::size_t column : columns) {
      Point3 node = nodes.low;
      node[u] += column;
      node[v] += row;
      kept.push_back(node_offset(nodes, node));
    }
  }
  PlotJson data{{"line", request.line},
                {"axes", request.axes},
                {"corner", {nodes.low[0], nodes.low[1], nodes.low[2]}},
                {"columns", columns},
                {"rows", rows},
                {"component", request.component.number()},
                {"incident", request.incident}};
  for (const auto& [label, hz, solve] : views) {
    const NearField& field = request.field_of(*solve);
    data["views"].push_back({{"label", label},
                             {"hz", hz},
                             {"E", field_values(field.e, kept)},
                             {"H", field_values(field.h, kept)}});
    if (field.sar.empty()) continue;
    PlotJson& sar = data["views"].back()["SAR"];
    for (const std::size_t node : kept) sar.push_back(rounded(field.sar[node]));
  }
  return data;
}

PlotJson fields_data(const RunResults& run) {
  PlotJson data = PlotJson::array();
  std::vector<View> modes;
  for (const Eigenmode& mode : run.modes().first(std::min(run.modes().size(), most_views))) {
    if (has_near_fields(mode.field))
      modes.push_back({mode.field.source + ", " + spectral_text(mode.hz), mode.hz, &mode.field});
  }
  std::vector<View> views = modes.empty() ? choose_views(run, 1, has_near_fields) : modes;
  if (views.empty()) return data;
  const std::vector<FieldRequest> requests = field_requests(run.description().outputs);
  std::size_t each = 0;
  for (const FieldRequest& request : requests) each += request.field_of(*views[0].solve).nodes.sites();
  views = choose_views(run, std::max<std::size_t>(views_within(most_field_nodes, each), 2), has_near_fields);
  views.insert(views.begin(), modes.begin(), modes.end());
  const double share = std::min(1.0, double{most_field_nodes} / (each * views.size()));
  for (const FieldRequest& request : requests) data.push_back(field_data(request, views, share));
  return data;
}

PlotJson convergence_data(const RunResults& run) {
  PlotJson data{{"tolerance", run.description().solver.tolerance}, {"curves", PlotJson::array()}};
  const bool all = run.solves_converged();
  for (const auto& [label, hz, solve] :
       choose_views(run, most_views, [&](const SolveResults& s) { return all || !s.report.converged(); })) {
    const SolveReport& report = solve->report;
    PlotJson points = PlotJson::array();
    if (report.history.empty() || report.history[0].iteration > 0) points.push_back({0, 1});
    for (const std::size_t i : spread(report.history.size(), most_history_points)) {
      points.push_back({report.history[i].iteration, rounded(report.history[i].residual)});
    }
    points.push_back({report.iterations, rounded(report.residual)});
    data["curves"].push_back({{"label", label}, {"hz", hz}, {"points", std::move(points)}});
  }
  return data;
}

}  // namespace

std::string run_plot_data(const RunResults& run, const MeshedGeometry& geometry,
                          const std::vector<Series>& series) {
  PlotJson data;
  data["model"] = model_data(run, geometry);
  data["model"]["currents"] = currents_data(run);
  if (run.tdr) data["tdr"] = tdr_data(run);
  if (!series.empty()) data["sweep"] = sweep_data(run, series);
  data["modes"] = port_mode_plot_data(run, geometry.modes);
  data["patterns"] = patterns_data(run);
  data["fields"] = fields_data(run);
  data["solver"] = convergence_data(run);
  return data.dump();
}

std::string study_plot_data(const std::vector<Series>& axes, const std::vector<Series>& all_series) {
  std::vector<Series> series = readable_series(all_series);
  const auto rows =
      spread(axes.front().values.size(), 8 * most_series_values / (axes.size() + series.size()));
  PlotJson data;
  data["study"] = {{"axes", series_data(axes, rows)}, {"series", series_data(series, rows)}};
  // Frequencies may differ in their seventh digit.
  PlotJson& hz = data["study"]["axes"].back()["values"];
  for (std::size_t i = 0; i < rows.size(); ++i) hz[i] = axes.back().values[rows[i]];
  return data.dump();
}

}  // namespace oth
