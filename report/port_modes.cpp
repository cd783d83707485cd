#include "report/port_modes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "report/result_tables.hpp"
#include "report/thinning.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

constexpr std::size_t most_drawn_ports = 8;
constexpr std::size_t most_mode_cells = 60'000;
constexpr std::size_t most_outline_edges = 1500;

std::string loss_text(const PortMode& mode, double hz) {
  return number_text(mode.loss_db_per_m(hz) * loss_unit(hz).metres);
}

/// E as `fieldPicture` in web/fields.js reads it, on at most `most` cells.
nlohmann::json mode_view(const ModePicture& picture, double unit, std::size_t most) {
  const std::size_t width = picture.columns.size() - 1;
  const auto [columns, rows] = spread_grid({width, picture.rows.size() - 1}, most);
  // The borders of the cells that are kept.
  const auto borders = [&](const std::vector<double>& lines, const std::vector<std::size_t>& kept) {
    std::vector<float> found{static_cast<float>(lines.front() / unit)};
    for (std::size_t n = 1; n < kept.size(); ++n)
      found.push_back(static_cast<float>((lines[kept[n - 1] + 1] + lines[kept[n]]) / 2 / unit));
    found.push_back(static_cast<float>(lines.back() / unit));
    return found;
  };
  std::vector<std::size_t> kept;
  for (const std::size_t row : rows) {
    for (const std::size_t column : columns) kept.push_back(row * width + column);
  }
  const auto [scale, roots] = signed_roots(picture.e, kept);
  return {{"label", spectral_text(picture.hz)},
          {"index", picture.index},
          {"x", borders(picture.columns, columns)},
          {"y", borders(picture.rows, rows)},
          {"E", {{"scale", scale}, {"roots", roots}}}};
}

}  // namespace

LossUnit loss_unit(double hz) { return is_light(hz) ? LossUnit{"dB/cm", 0.01} : LossUnit{"dB/m", 1}; }

Table port_mode_table(const RunResults& run) {
  Table table{"Values"};
  for (const FrequencyResults& frequency : run.frequencies) {
    const double first_hz = run.frequencies.front().hz;
    for (const PortMode& mode : frequency.modes) {
      table.columns = {"Frequency",
                       "Port",
                       "Effective index",
                       "Group index",
                       fmt::format("Loss ({})", loss_unit(first_hz).name),
                       "TE fraction",
                       "Impedance (ohm)",
                       "Cut-off",
                       "Propagates"};
      table.rows.push_back({spectral_text(frequency.hz), run.description().ports[mode.port].name,
                            phasor_text(mode.index), number_text(mode.group_index),
                            number_text(mode.loss_db_per_m(frequency.hz) * loss_unit(first_hz).metres),
                            fmt::format("{:.3f}", mode.te_fraction), phasor_text(mode.impedance),
                            mode.cutoff_hz > 0 ? frequency_text(mode.cutoff_hz) : "none",
                            mode.cut_off ? "NO" : "yes"});
    }
  }
  return table;
}

std::vector<Page::Figure> port_mode_figures(const RunResults& run) {
  const FrequencyResults& middle = run.frequencies[run.frequencies.size() / 2];
  std::vector<Page::Figure> figures;
  for (const PortMode& mode :
       std::span(middle.modes).first(std::min(middle.modes.size(), most_drawn_ports))) {
    const std::string label =
        fmt::format("Index of {} at {}", run.description().ports[mode.port].name, spectral_text(middle.hz));
    if (mode.cut_off) {
      figures.push_back({label, "cut off", "below " + spectral_text(mode.cutoff_hz), true});
      continue;
    }
    figures.push_back(
        {label, number_text(mode.index.real()),
         fmt::format("group index {}, {} {}, {:.4g}\u00a0ohm", number_text(mode.group_index),
                     loss_text(mode, middle.hz), loss_unit(middle.hz).name, mode.impedance.real())});
  }
  return figures;
}

nlohmann::json port_mode_plot_data(const RunResults& run, const std::vector<ModePicture>& pictures) {
  const deck::LengthUnit& unit = run.description().units;
  std::map<int, std::vector<const ModePicture*>> by_port;
  std::size_t views = 0;
  for (const ModePicture& picture : pictures) {
    if (by_port.size() == most_drawn_ports && !by_port.contains(picture.port)) continue;
    by_port[picture.port].push_back(&picture);
    ++views;
  }
  nlohmann::json data = nlohmann::json::array();
  for (const auto& [port, own] : by_port) {
    const ModePicture& first = *own.front();
    std::array<std::vector<float>, 2> outlines;
    for (const std::size_t line : spread(first.outlines.size(), most_outline_edges)) {
      const auto& [ends, metal] = first.outlines[line];
      for (const double position : ends)
        outlines[metal].push_back(static_cast<float>(position / unit.metres));
    }
    nlohmann::json& entry = data.emplace_back(nlohmann::json{
        {"name", run.description().ports[port].name}, {"axes", first.axes}, {"outlines", outlines}});
    for (const ModePicture* picture : own)
      entry["views"].push_back(mode_view(*picture, unit.metres, most_mode_cells / views));
  }
  return data;
}

}  // namespace oth
