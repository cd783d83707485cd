#include "io/results_json.hpp"

#include <nlohmann/json.hpp>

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

Json far_field_json(const FarFieldSample& sample, const FarFieldScales& scales) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(7);
  json["theta"] = sample.theta;
  json["phi"] = sample.phi;
  json["e_theta"] = sample.e_theta;
  json["e_phi"] = sample.e_phi;
  const double intensity = sample.intensity();
  if (scales.directivity) json["directivity_dbi"] = power_decibels(*scales.directivity * intensity);
  if (scales.gain) json["gain_dbi"] = power_decibels(*scales.gain * intensity);
  if (scales.realized_gain) json["realized_gain_dbi"] = power_decibels(*scales.realized_gain * intensity);
  if (scales.rcs) json["rcs"] = *scales.rcs * intensity;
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

std::vector<std::string> far_field_lines(const SolveResults& solve) {
  std::vector<FarFieldSample> samples;
  for (const auto& pattern : solve.far_fields) samples.insert(samples.end(), pattern.begin(), pattern.end());
  std::vector<std::string> lines(samples.size());
#pragma omp parallel for schedule(static) if (samples.size() > 2000)
  for (std::size_t i = 0; i < samples.size(); ++i) {
    lines[i] = dumped(far_field_json(samples[i], solve.far_field_scales));
  }
  return lines;
}

std::string solve_text(const SolveResults& solve) {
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
  if (solve.cross_section) json["cross_section"] = cross_section_json(*solve.cross_section);
  set_if_any(json, "reflectance", solve.reflectance);
  set_if_any(json, "transmittance", solve.transmittance);
  for (const DiffractionOrder& order : solve.orders) json["orders"].push_back(order_json(order));
  for (const ProbeResult& probe : solve.probes) {
    json["probes"].push_back({{"at", probe.at}, {"e", probe.e}, {"h", probe.h}});
  }
  return with_list(json, "far_field", far_field_lines(solve));
}

Json mode_json(const PortMode& mode, const deck::Description& description) {
  return {{"port", description.ports[mode.port].name},
          {"index", mode.index},
          {"impedance", mode.impedance},
          {"cutoff_hz", mode.cutoff_hz},
          {"cut_off", mode.cut_off}};
}

std::string frequency_entry(const FrequencyResults& frequency, const deck::Description& description) {
  Json json{{"hz", frequency.hz}};
  if (frequency.solves.empty()) json["interpolated"] = true;
  for (const PortMode& mode : frequency.modes) json["modes"].push_back(mode_json(mode, description));
  for (const InputImpedance& zin : frequency.zin) json["zin"].push_back(zin.impedance);
  set_if_any(json, "s", frequency.s);
  set_if_any(json, "point_s", frequency.point_s);
  set_if_any(json, "coupling", frequency.coupling);
  std::vector<std::string> solves;
  solves.reserve(frequency.solves.size());
  for (const SolveResults& solve : frequency.solves) solves.push_back(solve_text(solve));
  return with_list(json, "solves", solves);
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
  return json;
}

}  // namespace

void ResultsJson::prepare(const RunResults& run) {
  for (const FrequencyResults& frequency : run.frequencies) {
    if (!frequencies_.contains(frequency.hz))
      frequencies_[frequency.hz] = frequency_entry(frequency, run.description());
  }
}

void ResultsJson::write(OwnFiles& files, const RunResults& run) {
  prepare(run);
  std::string summary = dumped(summary_json(run));
  summary.pop_back();
  std::vector<std::string_view> pieces{summary, ",\n\"frequencies\":["};
  for (const FrequencyResults& frequency : run.frequencies) {
    pieces.emplace_back(&frequency == &run.frequencies.front() ? "\n" : ",\n");
    pieces.emplace_back(frequencies_.at(frequency.hz));
  }
  pieces.emplace_back("\n]}\n");
  files.write("results.json", pieces);
}

}  // namespace oth
