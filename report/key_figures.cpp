#include "report/key_figures.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "physics/requests.hpp"
#include "report/result_tables.hpp"
#include "results/polarisation.hpp"
#include "results/text.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

/// In periods, at the lowest frequency. A model that takes less to cross is a lumped element.
constexpr double lumped_transit = 0.05;
/// Of the power that it accepts at its best match. A port that radiates more is an antenna's.
constexpr double antenna_share = 0.5;
/// In dB.
constexpr double matched_level = -10;
constexpr double half_power = 3.0103;
constexpr double coupler_band = 1;
constexpr double roundest_linear_field = 6;
constexpr std::size_t most_outputs_shown = 3;

/// "12.3 nH", with the prefix that suits it.
std::string with_prefix(double value, const char* unit) {
  static constexpr const char* prefixes[] = {"a", "f", "p", "n", "\u00b5", "m", "", "k", "M"};
  const int power =
      value == 0 ? 0 : std::clamp(static_cast<int>(std::floor(std::log10(std::abs(value)) / 3)), -6, 2);
  return fmt::format("{:.4g} {}{}", value / std::pow(1e3, power), prefixes[power + 6], unit);
}

/// Four digits are enough for the edge of a band.
double to_four_digits(double value) {
  const double step = std::pow(10.0, std::floor(std::log10(value)) - 3);
  return std::round(value / step) * step;
}

/// "1550 nm" for light, and else "2.45 GHz".
std::string place_in_band(double hz) {
  return is_light(hz) ? fmt::format("{:.6g} nm", 1e9 * deck::speed_of_light / hz) : frequency_text(hz);
}

Page::Figure error_figure(const RunResults& run) {
  const auto& accuracy = run.accuracy;
  if (!accuracy) {
    return {"Estimated error", "not checked",
            run.frequencies.empty() ? "see how far the modes move on a finer mesh"
                                    : "the mesh was not compared with another"};
  }
  std::string detail =
      accuracy->known() ? "in " + accuracy->quantity + " at " + place_in_band(accuracy->hz) + "; " : "";
  append(detail, "{} the target of {:g}", accuracy->met() ? "meets" : "MISSES", accuracy->target);
  return {"Estimated error", accuracy->known() ? fmt::format("{:.2g}", accuracy->estimate) : "unknown",
          detail, !accuracy->met()};
}

class FigureMaker {
 public:
  FigureMaker(const RunResults& run, const std::vector<Series>& series)
      : run_(run), deck_(run.description()), series_(series) {}

  std::vector<Page::Figure> make() {
    add_sar();
    add_beam();
    const DeviceKind kind = kind_of(run_);
    if (kind == DeviceKind::antenna) add_antenna();
    if (kind == DeviceKind::component) add_component();
    if (kind == DeviceKind::circuit) add_circuit();
    add_tdr();
    add_extreme("Backward", "Highest backscatter", 1);
    add_extreme("Total scattering", "Highest total scattering", 1);
    add_extreme("Reflectance", "Highest reflectance", 1);
    add_extreme("Transmittance", "Highest transmittance", 1);
    if (kind == DeviceKind::other) add_extreme("Radiated", "Highest radiated power", 1);
    return std::move(figures_);
  }

 private:
  /// By its name, or else that of the first solve that has it.
  const Series* find(const std::string& name) const {
    auto found = std::ranges::find(series_, name, [](const Series& one) { return one.quantity.name; });
    if (found == series_.end())
      found = std::ranges::find_if(
          series_, [&](const Series& one) { return one.quantity.name.starts_with(name + ", "); });
    const auto known = [](double value) { return !std::isnan(value); };
    return found != series_.end() && std::ranges::any_of(found->values, known) ? &*found : nullptr;
  }

  /// The row of the greatest value, or for a `sign` of -1 of the least.
  static std::size_t extreme_row(const Series& series, double sign) {
    const auto score = [&](double value) { return std::isnan(value) ? -HUGE_VAL : sign * value; };
    return std::ranges::max_element(series.values, {}, score) - series.values.begin();
  }

  std::string at(std::size_t row) const { return "at " + place_in_band(run_.frequencies[row].hz); }
  bool swept() const { return run_.frequencies.size() > 1; }

  std::optional<std::size_t> add_extreme(const std::string& name, const std::string& label_over_band,
                                         double sign) {
    const Series* series = find(name);
    if (series == nullptr) return std::nullopt;
    const std::size_t row = extreme_row(*series, sign);
    const std::string& unit = series->quantity.unit;
    figures_.push_back({swept() ? label_over_band : name,
                        fmt::format("{:.4g} {}", series->values[row], unit == "m^2" ? "m\u00b2" : unit),
                        at(row)});
    return row;
  }

  /// Round a row, as far as the series stays on that row's side of a level. Returns its first and last row.
  std::array<std::size_t, 2> add_band(const std::string& label, const Series& series, std::size_t row,
                                      double level) {
    const std::vector<double>& values = series.values;
    const auto inside = [&](std::size_t n) {
      return n < values.size() && (values[n] - level) * (values[row] - level) > 0;
    };
    std::array rows{row, row};
    std::array<double, 2> edges{};
    int open_ends = 0;
    for (int end = 0; end < 2; ++end) {
      const auto beyond = [&] { return end == 0 ? rows[0] - 1 : rows[1] + 1; };
      while (inside(beyond())) rows[end] = beyond();
      edges[end] = run_.frequencies[rows[end]].hz;
      if (beyond() >= values.size()) {
        ++open_ends;
        continue;
      }
      edges[end] += (run_.frequencies[beyond()].hz - edges[end]) * (level - values[rows[end]]) /
                    (values[beyond()] - values[rows[end]]);
    }
    if (open_ends == 2 || !std::isfinite(edges[1] - edges[0])) return rows;
    // Light is given by its wavelength, which falls as the rows rise.
    const bool light = is_light(edges[0]);
    const auto nanometres = [](double hz) { return 1e9 * deck::speed_of_light / hz; };
    const auto text = [&](double hz) {
      return light ? fmt::format("{:.5g} nm", nanometres(hz)) : frequency_text(to_four_digits(hz));
    };
    if (open_ends == 1) {
      const bool from_start = rows[0] == 0;
      figures_.push_back({label, (from_start != light ? "up to " : "from ") + text(edges[from_start]),
                          "and past the end of the sweep"});
    } else {
      figures_.push_back({label,
                          light ? fmt::format("{:.3g} nm", nanometres(edges[0]) - nanometres(edges[1]))
                                : frequency_text(to_four_digits(edges[1] - edges[0])),
                          fmt::format("{} to {}, {:.3g}%", text(edges[light]), text(edges[!light]),
                                      200 * (edges[1] - edges[0]) / (edges[1] + edges[0]))});
    }
    return rows;
  }

  /// Of the first drive, or else of the first pair, port or feed. Returns the row of the best match.
  std::size_t add_match() {
    const std::string name = !deck_.drives.empty()    ? "Worst active S, " + deck_.drives[0].name
                             : !deck_.pairs.empty()   ? entry_name("Sdd", 0, 0, deck_.pairs.size())
                             : !deck_.ports.empty()   ? entry_name("S", 0, 0, deck_.ports.size())
                             : deck_.feeds.size() > 1 ? "Reflection feed 1"
                                                      : "Reflection";
    const std::string label = !deck_.drives.empty() ? "Best active match, " + deck_.drives[0].name
                              : deck_.ports.empty() ? "Lowest reflection"
                                                    : "Lowest " + name;
    const std::optional<std::size_t> row = add_extreme(name, label, -1);
    if (row && find(name)->values[*row] < matched_level)
      add_band("Band under \u221210 dB", *find(name), *row, matched_level);
    return row.value_or(run_.frequencies.size() / 2);
  }

  void add_antenna() {
    const double best_hz = run_.frequencies[add_match()].hz;
    const std::size_t source = deck_.drives.empty() ? 0 : run_.model.first_drive();
    const auto remoteness = [&](const FrequencyResults& results) {
      const bool solved = !results.solves.empty();
      return std::tuple(!solved, solved && results.solves[source].far_fields.empty(),
                        std::abs(results.hz - best_hz));
    };
    const FrequencyResults& nearest = *std::ranges::min_element(run_.frequencies, {}, remoteness);
    const SolveResults& solve = nearest.solves.at(source);
    const std::string when =
        "at " + spectral_text(nearest.hz) + (nearest.solves.size() > 1 ? ", " + solve.source : "");
    const FarFieldScales& scales = solve.far_field_scales;
    const FarFieldSample* peak = solve.main_lobe ? &solve.main_lobe->peak : pattern_peak(solve);
    if (peak != nullptr && scales.gain) {
      const auto level = [&](double scale) {
        return fmt::format("{:.2f} dBi", power_decibels(scale * peak->intensity()));
      };
      figures_.push_back(
          {solve.main_lobe ? "Peak gain" : "Gain", level(*scales.gain),
           fmt::format("{}towards \u03b8 {:.1f}\u00b0, \u03c6 {:.1f}\u00b0, {}",
                       scales.realized_gain ? level(*scales.realized_gain) + " realised; " : "", peak->theta,
                       peak->phi, when)});
    }
    if (const auto efficiency = scales.radiation_efficiency()) {
      const auto total = scales.total_efficiency();
      figures_.push_back({"Radiation efficiency", fmt::format("{:.1f}%", 100 * *efficiency),
                          (total ? fmt::format("{:.1f}% in all, ", 100 * *total) : "") + when});
    }
    if (solve.main_lobe) add_lobe(*solve.main_lobe);
  }

  void add_lobe(const MainLobe& lobe) {
    const auto width = [](const LobeCut& cut) {
      return cut.beamwidth ? fmt::format("{:.1f}\u00b0", *cut.beamwidth) : "all round";
    };
    const double ratio = axial_ratio_decibels(lobe.peak);
    const bool circular = ratio < roundest_linear_field;
    figures_.push_back({"Beamwidth", width(lobe.e_plane) + " \u00d7 " + width(lobe.h_plane),
                        circular ? "at half power" : "E-plane \u00d7 H-plane, at half power"});
    const std::string behind = lobe.front_to_back ? fmt::format("front to back {:.1f} dB",
                                                                std::abs(power_decibels(*lobe.front_to_back)))
                                                  : "";
    if (const auto sidelobe = std::max(lobe.e_plane.sidelobe, lobe.h_plane.sidelobe))
      figures_.push_back({"Side-lobe level", fmt::format("{:.1f} dB", power_decibels(*sidelobe)), behind});
    if (!circular) return;
    const auto [right, left] = circular_parts(lobe.peak);
    figures_.push_back(
        {"Axial ratio", fmt::format("{:.2f} dB", ratio),
         std::abs(right) > std::abs(left) ? "right-handed, at the peak" : "left-handed, at the peak"});
  }

  void add_component() {
    const Phasor first = run_.frequencies.front().zin[0].impedance;
    const bool coil = first.imag() > 0;
    if (const Series* value = find(coil ? "L" : "C"); value != nullptr && !std::isnan(value->values[0]))
      figures_.push_back({coil ? "Inductance" : "Capacitance",
                          with_prefix(value->values[0] * (coil ? 1e-9 : 1e-12), coil ? "H" : "F"), at(0)});
    figures_.push_back({"Resistance", with_prefix(first.real(), "\u03a9"), at(0)});
    add_extreme("Q", "Highest Q", 1);
    for (std::size_t row = 1; row < run_.frequencies.size(); ++row) {
      const FrequencyResults& before = run_.frequencies[row - 1];
      const FrequencyResults& after = run_.frequencies[row];
      if ((after.zin[0].impedance.imag() > 0) == coil) continue;
      // A coil's reactance passes through a pole there, and its susceptance through zero.
      const auto crossing = [&](const InputImpedance& zin) {
        return (coil ? zin.admittance() : zin.impedance).imag();
      };
      const double share = crossing(before.zin[0]) / (crossing(before.zin[0]) - crossing(after.zin[0]));
      figures_.push_back({"First resonance",
                          frequency_text(to_four_digits(std::lerp(before.hz, after.hz, share))),
                          "where the reactance changes sign"});
      return;
    }
  }

  /// The waves that leave the other ports or pairs when the first is driven, the strongest first.
  std::vector<const Series*> outputs(const std::string& prefix, std::size_t count) const {
    std::vector<const Series*> found;
    for (std::size_t out = 1; out < count; ++out) {
      if (const Series* series = find(entry_name(prefix, out, 0, count))) found.push_back(series);
    }
    std::ranges::sort(found, {}, [](const Series* series) {
      return std::pair(-series->values[extreme_row(*series, 1)], series);
    });
    return found;
  }

  /// One pair and one more port.
  void add_balun() {
    if (const std::optional<std::size_t> top = add_extreme("Sds11", "Highest Sds11", 1))
      add_band("Band within 3 dB", *find("Sds11"), *top, find("Sds11")->values[*top] - half_power);
    add_extreme("Scs11", "Highest Scs11", 1);
    add_match();
  }

  void add_circuit() {
    if (deck_.pairs.size() == 1) return deck_.ports.size() > 2 ? add_balun() : void(add_match());
    // What a coupler sends back into its guide is a flaw, so its worst value counts.
    if (deck_.beam && deck_.ports.size() == 1) return void(add_extreme("S11", "Highest S11", 1));
    const bool paired = deck_.pairs.size() > 1;
    const std::string prefix = paired ? "Sdd" : "S";
    const std::size_t count = paired ? deck_.pairs.size() : deck_.ports.size();
    const std::vector<const Series*> waves = outputs(prefix, count);
    if (waves.empty()) return void(add_match());
    const std::size_t top = extreme_row(*waves[0], 1);
    const std::array rows = add_band("Band within 3 dB", *waves[0], top, waves[0]->values[top] - half_power);
    // Over a band that passes as a whole, as on a line, the worst point is the telling one.
    const bool passes_all = rows[0] == 0 && rows[1] + 1 == run_.frequencies.size();
    const std::size_t row = passes_all ? extreme_row(*waves[0], -1) : top;
    for (const Series* wave :
         std::span(waves).first(std::min(waves.size(), paired ? 1 : most_outputs_shown))) {
      const char* lead = wave != waves[0] || !swept() ? "" : passes_all ? "Lowest " : "Highest ";
      figures_.push_back(
          {lead + wave->quantity.name, fmt::format("{:.2f} dB", wave->values[row]),
           fmt::format("{:.3g}% of the power, {}", 100 * std::pow(10, wave->values[row] / 10), at(row))});
    }
    const std::string reflection = entry_name(prefix, 0, 0, count);
    add_extreme(reflection, (passes_all ? "Highest " : "Lowest ") + reflection, passes_all ? 1 : -1);
    if (paired) {
      const std::string conversion = "Scd" + waves[0]->quantity.name.substr(prefix.size());
      add_extreme(conversion, "Highest " + conversion, 1);
    }
    const std::size_t middle = (rows[0] + rows[1]) / 2;
    if (const Series* delay = find(waves[0]->quantity.name + " delay");
        delay != nullptr && !std::isnan(delay->values[middle]))
      figures_.push_back(
          {"Group delay",
           with_prefix(delay->values[middle] * (delay->quantity.unit == "ns" ? 1e-9 : 1e-12), "s"),
           at(middle)});
  }

  void add_tdr() {
    if (!run_.tdr) return;
    const bool paired = !run_.tdr->differential.empty();
    Tdr::Trace trace = (paired ? run_.tdr->differential : run_.tdr->ports).front();
    const bool open = std::erase_if(trace, [](double ohms) { return std::isnan(ohms); }) > 0;
    if (trace.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(trace);
    figures_.push_back({paired ? "Differential TDR" : "TDR",
                        open ? fmt::format("{:.1f} \u03a9 to open", lowest)
                             : fmt::format("{:.1f} to {:.1f} \u03a9", lowest, highest),
                        fmt::format("from {}, rising in {}", paired ? "the first pair" : deck_.ports[0].name,
                                    with_prefix(run_.tdr->rise_time, "s"))});
  }

  void add_sar() {
    for (const auto& [label, average] :
         {std::pair{"Peak SAR over 1 g", &Sar::over_1g}, {"Peak SAR over 10 g", &Sar::over_10g}}) {
      double highest = -1;
      std::string detail;
      for (const FrequencyResults& frequency : run_.frequencies) {
        for (const SolveResults& solve : frequency.solves) {
          const std::optional<SarPeak> peak = solve.sar ? (*solve.sar).*average : std::nullopt;
          if (!peak || !(peak->value > highest)) continue;
          highest = peak->value;
          detail = fmt::format("at {}, {}; {} absorbed", spectral_text(frequency.hz), solve.source,
                               with_prefix(solve.sar->absorbed, "W"));
        }
      }
      if (highest >= 0) figures_.push_back({label, with_prefix(highest, "W/kg"), detail});
    }
  }

  void add_beam() {
    const Series* coupling = find("Beam coupling");
    if (coupling == nullptr) return;
    const std::size_t row = extreme_row(*coupling, 1);
    figures_.push_back(
        {coupling->quantity.name, fmt::format("{:.2f} dB", coupling->values[row]),
         fmt::format("{:.3g}% of the power, {}", 100 * std::pow(10, coupling->values[row] / 10), at(row))});
    add_band("Band within 1 dB", *coupling, row, coupling->values[row] - coupler_band);
  }

  const RunResults& run_;
  const deck::Description& deck_;
  const std::vector<Series>& series_;
  std::vector<Page::Figure> figures_;
};

}  // namespace

DeviceKind kind_of(const RunResults& run) {
  const deck::Description& deck = run.description();
  const std::size_t terminals = deck.ports.size() + deck.feeds.size();
  if (deck.outputs.wants_far_field() && (terminals > 0 || !deck.plane_wave)) return DeviceKind::antenna;
  if (terminals == 0) return DeviceKind::other;
  const bool modal = !deck.ports.empty() && deck.ports[0].wave;
  const double transit = model::transit_seconds(deck, run.model.scene(), run.model.mesh());
  if (terminals == 1 && !modal && transit * deck.frequencies.front() < lumped_transit)
    return DeviceKind::component;
  // In its stop band a filter accepts little, and radiates most of that.
  PowerBalance best;
  for (const FrequencyResults& results : run.frequencies) {
    if (results.solves.empty()) continue;
    if (const auto& power = results.solves[0].power; power && power->accepted > best.accepted) best = *power;
  }
  const bool may_be_antenna = !deck.beam && (terminals == 1 || (!modal && deck.pairs.size() < 2));
  return may_be_antenna && best.radiated > antenna_share * best.accepted ? DeviceKind::antenna
                                                                         : DeviceKind::circuit;
}

std::vector<Page::Figure> result_figures(const RunResults& run, const std::vector<Series>& series) {
  constexpr std::size_t most_modes_shown = 6;
  std::vector<Page::Figure> figures;
  for (const Eigenmode& mode : run.modes().first(std::min(run.modes().size(), most_modes_shown)))
    figures.push_back(
        {fmt::format("Mode {}", figures.size() + 1), place_in_band(mode.hz), "Q " + q_text(mode)});
  if (!run.frequencies.empty())
    std::ranges::move(FigureMaker(run, series).make(), std::back_inserter(figures));
  if (!run.frequencies.empty() || !run.modes().empty()) figures.push_back(error_figure(run));
  return figures;
}

std::vector<Page::Figure> size_figures(const RunResults& run) {
  const std::vector<double> hz = run.description().all_frequencies();
  const Point3 cells = run.model.cells();
  const bool light = is_light(hz.front());
  std::vector<Page::Figure> figures{
      {light ? "Wavelength" : "Frequency", place_in_band(light ? hz.back() : hz.front()),
       hz.size() > 1
           ? fmt::format("to {}, {} points", place_in_band(light ? hz.front() : hz.back()), hz.size())
           : ""},
      {"Cells", fmt::format("{} \u00d7 {} \u00d7 {}", cells[0], cells[1], cells[2]),
       "boundary " + boundary_text(run.description())}};
  if (!run.description().has_source()) figures.front() = {"Meshed for", place_in_band(hz.back())};
  int solves = 0;
  double seconds = 0;
  for (const FrequencyResults& frequency : run.frequencies) {
    solves += static_cast<int>(frequency.solves.size());
    for (const SolveResults& solve : frequency.solves) seconds += solve.report.seconds;
  }
  if (solves > 0)
    figures.push_back({fmt::format("{} solve{}", solves, solves > 1 ? "s" : ""),
                       fmt::format("{:.2f} s", seconds), run.device});
  return figures;
}

std::vector<std::string> plotted_groups(const RunResults& run, const std::vector<Series>& series) {
  const DeviceKind kind = kind_of(run);
  std::vector<std::string> hidden{"VSWR", "Optical theorem", "Coupling, phase"};
  std::vector<std::string> first{groups::sar, groups::beam, groups::active_s, groups::differential,
                                 groups::conversion};
  const std::vector<std::string> lumped{groups::inductance, groups::capacitance, groups::quality};
  std::vector<std::string>& place = kind == DeviceKind::component ? first : hidden;
  place.insert(place.end(), lumped.begin(), lumped.end());
  if (kind == DeviceKind::antenna) {
    first.insert(first.end(), {"S-parameters", "Reflection", groups::gain, groups::efficiency});
    hidden.emplace_back(groups::delay);
  }
  if (kind == DeviceKind::circuit) first.insert(first.end(), {"S-parameters", groups::delay});
  if (is_light(run.description().frequencies.front())) hidden.emplace_back("Input impedance");
  const auto is_round = [](const Series& one) {
    return one.quantity.group == groups::axial_ratio &&
           std::ranges::any_of(one.values, [](double ratio) { return ratio < roundest_linear_field; });
  };
  if (std::ranges::none_of(series, is_round)) hidden.emplace_back(groups::axial_ratio);
  // Beside a solve of the field, the table of the modes is enough.
  if (!run.port_modes_alone()) hidden.insert(hidden.end(), {groups::group_index, groups::mode_loss});

  std::vector<std::string> plotted;
  const auto offer = [&](const std::string& group) {
    if (std::ranges::count(plotted, group) + std::ranges::count(hidden, group) == 0) plotted.push_back(group);
  };
  std::ranges::for_each(first, offer);
  for (const Series& one : series) offer(one.quantity.group);
  return plotted;
}

}  // namespace oth
