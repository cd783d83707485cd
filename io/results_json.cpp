#include "io/results_json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/far_field_json.hpp"
#include "network/circuit_values.hpp"
#include "network/mixed_mode.hpp"
#include "results/polarisation.hpp"
#include "results/text.hpp"

template <>
struct nlohmann::adl_serializer<oth::Phasor> {
  static void to_json(ordered_json& json, const oth::Phasor& value) {
    json = ordered_json::array({value.real(), value.imag()});
  }
};

namespace oth {
namespace {

using Json = nlohmann::ordered_json;

constexpr int results_format = 1;

/// A file's name, which messages quote, need not be UTF-8.
std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class T>
void set_if_any(Json& object, const char* key, const std::vector<T>& values) {
  if (!values.empty()) object[key] = values;
}

void set_if_any(Json& object, const char* key, const std::optional<double>& value) {
  if (value) object[key] = *value;
}

Json named_numbers(const std::vector<std::pair<std::string, double>>& entries) {
  // An ordered object would search all its keys for each new one.
  std::map<std::string, double> sums;
  for (const auto& [name, value] : entries) sums[name] += value;
  return Json::object_t(sums.begin(), sums.end());
}

Json power_json(const PowerBalance& power) {
  return {{"accepted", power.accepted},
          {"radiated", power.radiated},
          {"lost", power.lost},
          {"lost_by_body", named_numbers(power.lost_by_body)}};
}

Json cross_section_json(const CrossSections& section) {
  Json json{{"backward", section.backward},
            {"forward", section.forward},
            {"scattering", section.scattering},
            {"absorption", section.absorption},
            {"extinction", section.extinction}};
  set_if_any(json, "optical_theorem_error", section.optical_theorem_error);
  return json;
}

Json order_json(const DiffractionOrder& order) {
  return {
      {"m", order.m},         {"n", order.n},        {"side", order.reflected ? "reflected" : "transmitted"},
      {"theta", order.theta}, {"phi", order.phi},    {"e_theta", order.e_theta},
      {"e_phi", order.e_phi}, {"power", order.power}};
}

std::optional<double> in_decibels(const std::optional<double>& power_ratio, double factor = 1) {
  return power_ratio ? std::optional(power_decibels(*power_ratio * factor)) : std::nullopt;
}

Json lobe_json(const MainLobe& lobe, const FarFieldScales& scales) {
  Json json{{"theta", lobe.peak.theta}, {"phi", lobe.peak.phi}};
  set_if_any(json, "directivity_dbi", in_decibels(scales.directivity, lobe.peak.intensity()));
  set_if_any(json, "gain_dbi", in_decibels(scales.gain, lobe.peak.intensity()));
  set_if_any(json, "realized_gain_dbi", in_decibels(scales.realized_gain, lobe.peak.intensity()));
  json["axial_ratio_db"] = axial_ratio_decibels(lobe.peak);
  set_if_any(json, "front_to_back_db", in_decibels(lobe.front_to_back));
  for (const auto& [key, cut] : {std::pair{"e_plane", lobe.e_plane}, {"h_plane", lobe.h_plane}}) {
    Json& plane = json[key] = Json::object();
    set_if_any(plane, "beamwidth", cut.beamwidth);
    set_if_any(plane, "sidelobe_db", in_decibels(cut.sidelobe));
  }
  return json;
}

Json sar_json(const Sar& sar) {
  Json json{{"absorbed", sar.absorbed}, {"mass", sar.mass}, {"whole_body", sar.whole_body()}};
  for (const auto& [key, peak] :
       {std::pair{"local", std::optional(sar.local)}, {"over_1g", sar.over_1g}, {"over_10g", sar.over_10g}}) {
    if (peak) json[key] = {{"peak", peak->value}, {"at", peak->at}};
  }
  return json;
}

/// The text of an object that is not empty, with one more key: a list of items that are text already.
std::string with_list(const Json& object, const char* key, const std::vector<std::string>& items) {
  std::string text = dumped(object);
  if (items.empty()) return text;
  text.pop_back();
  append(text, ",\n\"{}\":[\n", key);
  return text + joined(items, ",\n") + "]}";
}

void add_probes(Json& json, const SolveResults& solve) {
  for (const ProbeResult& probe : solve.probes) {
    json["probes"].push_back({{"at", probe.at}, {"e", probe.e}, {"h", probe.h}});
  }
}

std::string solve_text(const Model& model, const FrequencyResults& frequency, int source) {
  const SolveResults& solve = frequency.solves[source];
  const SolveReport& report = solve.report;
  Json json{{"source", solve.source},
            {"method", name_of(report.method)},
            {"preconditioner", name_of(report.preconditioner)},
            {"iterations", report.iterations},
            {"residual", report.residual},
            {"converged", report.converged()},
            {"seconds", report.seconds},
            {"setup_seconds", report.setup_seconds}};
  if (!report.converged()) json["explanation"] = report.explanation;
  if (solve.power) json["power"] = power_json(*solve.power);
  if (const deck::Drive* drive = model.drive(source)) json["active_s"] = active_s(*drive, frequency);
  if (model.description().outputs.wants_far_field()) {
    set_if_any(json, "radiation_efficiency", solve.far_field_scales.radiation_efficiency());
    set_if_any(json, "total_efficiency", solve.far_field_scales.total_efficiency());
  }
  if (solve.main_lobe) json["main_lobe"] = lobe_json(*solve.main_lobe, solve.far_field_scales);
  if (solve.sar) json["sar"] = sar_json(*solve.sar);
  if (solve.cross_section) json["cross_section"] = cross_section_json(*solve.cross_section);
  set_if_any(json, "reflectance", solve.reflectance);
  set_if_any(json, "transmittance", solve.transmittance);
  for (const DiffractionOrder& order : solve.orders) json["orders"].push_back(order_json(order));
  set_if_any(json, "beam_coupling", solve.beam_coupling);
  set_if_any(json, "port_coupling", solve.port_coupling);
  add_probes(json, solve);
  return with_list(json, "far_field", far_field_lines(solve));
}

Json mode_json(const PortMode& mode, double hz, const deck::Description& description) {
  return {{"port", description.ports[mode.port].name},
          {"index", mode.index},
          {"group_index", mode.group_index},
          {"loss_db_per_m", mode.loss_db_per_m(hz)},
          {"te_fraction", mode.te_fraction},
          {"impedance", mode.impedance},
          {"cutoff_hz", mode.cutoff_hz},
          {"cut_off", mode.cut_off}};
}

void add_circuit_values(Json& json, const RunResults& run, const FrequencyResults& frequency) {
  const deck::Description& description = run.description();
  for (const WaveKind out : wave_kinds(description)) {
    for (const WaveKind in : wave_kinds(description))
      json["mixed_s"][std::string{letter_of(out), letter_of(in)}] = mixed_s(description, frequency, out, in);
  }
  for (const deck::Drive& drive : description.drives) json["active_s"].push_back(active_s(drive, frequency));
  if (std::ranges::all_of(description.ports, normalised_to_mode) && description.feeds.empty()) return;
  for (const auto& [henries, farads, q] :
       series_equivalents(description, frequency, run.fit ? run.fit->error : 0)) {
    json["inductance"].push_back(henries);
    json["capacitance"].push_back(farads);
    json["q"].push_back(q);
  }
}

/// For each frequency: the end of its object, with what needs the whole sweep.
std::vector<std::string> entry_ends(const RunResults& run) {
  std::vector<std::string> ends(run.frequencies.size(), "}");
  const auto ports = static_cast<int>(run.description().ports.size());
  if (!run.complete || ends.size() < 2 || ports == 0 || run.port_modes_alone()) return ends;
  const GroupDelay delay(run.model, run.frequencies);
  for (std::size_t row = 0; row < ends.size(); ++row) {
    std::vector<std::vector<double>> delays(ports);
    for (int out = 0; out < ports; ++out) {
      for (int in = 0; in < ports; ++in) delays[out].push_back(delay(row, out, in));
    }
    ends[row] = ",\"group_delay\":" + dumped(delays) + "}";
  }
  return ends;
}

Json tdr_json(const Tdr& tdr) {
  Json json{{"rise_time", tdr.rise_time}, {"time", tdr.seconds}, {"impedance", tdr.ports}};
  set_if_any(json, "differential", tdr.differential);
  set_if_any(json, "common", tdr.common);
  return json;
}

/// Without its closing brace.
std::string frequency_entry(const RunResults& run, const FrequencyResults& frequency) {
  const deck::Description& description = run.description();
  Json json{{"hz", frequency.hz}};
  if (frequency.interpolated()) json["interpolated"] = true;
  for (const PortMode& mode : frequency.modes)
    json["modes"].push_back(mode_json(mode, frequency.hz, description));
  for (const InputImpedance& zin : frequency.zin) json["zin"].push_back(zin.impedance);
  set_if_any(json, "s", frequency.s);
  if (!frequency.modes_alone()) add_circuit_values(json, run, frequency);
  set_if_any(json, "point_s", frequency.point_s);
  set_if_any(json, "coupling", frequency.coupling);
  std::vector<std::string> solves;
  solves.reserve(frequency.solves.size());
  for (int source = 0; source < std::ssize(frequency.solves); ++source)
    solves.push_back(solve_text(run.model, frequency, source));
  std::string text = with_list(json, "solves", solves);
  text.pop_back();
  return text;
}

Json traffic_json(const Traffic& traffic) {
  return {{"bytes", traffic.bytes}, {"exchanges", traffic.exchanges}, {"collectives", traffic.collectives}};
}

Json rank_json(const RankUsage& rank) {
  return {{"rank", rank.rank},
          {"planes", rank.planes},
          {"device_bytes", rank.device_bytes},
          {"host_bytes", rank.host_bytes},
          {"solves", rank.solves},
          {"iterations", rank.iterations},
          {"traffic", traffic_json(rank.traffic)},
          {"solver_traffic", traffic_json(rank.solver_traffic)}};
}

Json summary_json(const RunResults& run) {
  const deck::Description& description = run.description();
  const Point3 cells = run.model.cells();
  Json json{{"format", results_format}, {"version", program_version()}, {"title", description.title}};
  for (const deck::Parameter& parameter : description.parameters) {
    json["parameters"][parameter.name] =
        parameter.imaginary == 0 ? Json(parameter.value) : Json(Phasor(parameter.value, parameter.imaginary));
  }
  json["convention"] = "exp(+jwt), peak phasors, SI units, degrees";
  json["device"] = run.device;
  json["cells"] = {cells[0], cells[1], cells[2]};
  json["converged"] = run.converged();
  json["complete"] = run.complete;
  if (run.fit) {
    json["sweep"] = {
        {"converged", run.fit->converged}, {"tolerance", run.fit->tolerance}, {"error", run.fit->error}};
  }
  if (const auto& accuracy = run.accuracy) {
    json["accuracy"] = {{"target", accuracy->target},
                        {"estimate", accuracy->known() ? Json(accuracy->estimate) : Json()},
                        {"met", accuracy->met()},
                        {"passes", accuracy->passes}};
    if (accuracy->known()) json["accuracy"].update({{"quantity", accuracy->quantity}, {"hz", accuracy->hz}});
  }
  json["faults"] = run.faults();
  json["warnings"] = run.warnings;
  json["seconds"] = {
      {"setup", run.seconds.setup}, {"solve", run.seconds.solve}, {"total", run.seconds.total}};
  for (const auto& [phase, seconds] : run.seconds.phases) json["seconds"]["phases"][phase] = seconds;
  json["memory_bytes"] = run.memory_bytes();
  for (const std::vector<RankUsage>& group : run.groups) {
    Json& ranks = json["groups"].emplace_back(Json::array());
    for (const RankUsage& rank : group) ranks.push_back(rank_json(rank));
  }
  if (run.tdr) json["tdr"] = tdr_json(*run.tdr);
  if (run.eigenmodes) json["eigenmodes"] = Json::array();
  for (const Eigenmode& mode : run.modes()) {
    json["eigenmodes"].push_back({{"hz", mode.hz}, {"q", mode.q()}, {"linewidth", mode.linewidth}});
    add_probes(json["eigenmodes"].back(), mode.field);
  }
  return json;
}

}  // namespace

void ResultsJson::prepare(const RunResults& run) {
  for (const FrequencyResults& frequency : run.frequencies) {
    if (!frequencies_.contains(frequency.hz)) frequencies_[frequency.hz] = frequency_entry(run, frequency);
  }
}

void ResultsJson::write(OwnFiles& files, const RunResults& run) {
  prepare(run);
  std::string summary = dumped(summary_json(run));
  summary.pop_back();
  std::vector<std::string_view> pieces{summary, ",\n\"frequencies\":["};
  const std::vector<std::string> ends = entry_ends(run);
  for (std::size_t row = 0; row < ends.size(); ++row)
    pieces.insert(pieces.end(),
                  {row == 0 ? "\n" : ",\n", frequencies_.at(run.frequencies[row].hz), ends[row]});
  pieces.emplace_back("\n]}\n");
  files.write("results.json", pieces);
}

}  // namespace oth
