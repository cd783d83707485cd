// The deck's top map, and the three runs through the table.
#include "deck/yaml/table.hpp"

#include <algorithm>

#include "deck/deck.hpp"
#include "deck/yaml/parameters.hpp"
#include "text/constants.hpp"
#include "text/limits.hpp"
#include "text/ranges.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

/// It rises only when an old deck would change its meaning.
constexpr int format_version = 1;
/// The grid then slows no wave by more than 0.2%.
constexpr double eigenmode_cells_per_wavelength = 32;

std::string format(const Value& value, int& version) {
  if (value.describing()) return "{\"const\": " + std::to_string(version) + "}";
  std::string text = value.as(form::Integer{1, 1'000'000}, version);
  if (version > format_version) {
    value.entry->fail(
        "is " + value.entry->text() + ", and this release reads format " + std::to_string(format_version),
        "Install a newer oth_cuda");
  }
  return text;
}

std::string parameter(const Value& value, Parameter& given) {
  std::complex<double> number(given.value, given.imaginary);
  const std::string text = value.as(form::Complex{}, number);
  return given.unit.empty() ? text : (given.imaginary == 0 ? text : "(" + text + ")") + " " + given.unit;
}

std::string study_axis(const Value& value, StudyAxis& axis) { return value.as(form::Range{}, axis.values); }

struct Sweep {
  bool adaptive = false;
  double error = 1e-3;
};

void adaptive_keys(Keys& keys, Sweep& sweep) {
  if (keys.required("adaptive", sweep.error, form::positive(), "The error allowed in S."))
    sweep.adaptive = true;
  keys.refuse_key(sweep.error >= 1, "adaptive", "must be less than 1",
                  "It is the error allowed in S, such as 1e-3");
}

std::string sweep_kind(const Value& value, Sweep& sweep) {
  static constexpr std::string_view kinds[] = {"direct", "adaptive"};
  const bool word = value.reading() ? !value.entry->is_map() : !sweep.adaptive;
  return value.either(word, form::choice<bool>(kinds), sweep.adaptive, adaptive_keys, sweep);
}

void solver_keys(Keys& keys, SolverSettings& solver) {
  keys.optional("method", solver.method, form::choice<Method>(method_names));
  keys.optional("preconditioner", solver.preconditioner, form::choice<Preconditioner>(preconditioner_names));
  keys.optional("tolerance", solver.tolerance, form::positive(), "The relative residual (1e-6).");
  keys.refuse_key(solver.tolerance >= 1, "tolerance", "must be less than 1",
                  "It is a relative residual, such as 1e-6");
  keys.optional("max_iterations", solver.max_iterations, form::Integer{1, 2'000'000'000});
}

void eigenmode_keys(Keys& keys, EigenmodeRequest& request) {
  keys.required("near", request.near, form::positive(dimension::frequency), "A frequency.");
  keys.optional("count", request.count, form::Integer{1, limits::modes}, "Of the nearest modes (1).");
}

bool gives_source(const Keys& keys) {
  return std::ranges::any_of(std::array{"ports", "plane_wave", "beam", "currents", "feeds"},
                             [&](const char* key) { return keys.has(key); });
}

void top_keys(Keys& keys, ParameterScope& scope, const std::vector<Parameter>& study_point) {
  static constexpr std::string_view rules[] = {"native", "openfdtd"};
  static constexpr std::string_view bands[] = {"frequency", "wavelength"};
  Description& deck = keys.deck();
  int version = format_version;
  keys.optional("format", version, format);
  if (const auto title = keys.optional("title", deck.title, form::unread(form::name));
      title && !title->is_null())
    deck.title = printable(title->text());
  if (keys.optional("units", deck.units.name, form::length_unit, "Of bare lengths (m).")) {
    scope.length_unit = *find_unit(deck.units.name);
    deck.units = {scope.length_unit.exponent == -6 ? "um" : deck.units.name, scope.length_unit.to_si(1)};
  }
  keys.optional("rules", deck.rules, form::choice<Rules>(rules), "How bodies are put on the mesh.");
  keys.optional("parameters", deck.parameters, form::unread(form::by_name(parameter)), "Named numbers.");
  keys.written_if(false).optional("study", deck.study, form::unread(form::by_name(study_axis)),
                                  "Every combination of these parameters' values is solved.");
  if (keys.reading()) scope.define(keys.given(), study_point, deck);

  keys.optional("eigenmodes", deck.eigenmodes, eigenmode_keys,
                "Resonances. They need no source and no band.");
  const bool modes_alone = keys.has("eigenmodes") && !gives_source(keys);
  if (modes_alone) deck.automatic_mesh.cells_per_wavelength = eigenmode_cells_per_wavelength;
  if (modes_alone && !keys.has("frequency") && !keys.has("wavelength")) {
    deck.frequencies = {deck.eigenmodes->near};
  } else {
    keys.one_of(bands);
  }
  keys.optional("frequency", deck.frequencies, band, "In Hz unless a unit is given.");
  keys.written_if(false).optional("wavelength", deck.frequencies, band, "In vacuum; in place of frequency.");
  if (keys.reading()) deck.frequencies = sorted_frequencies(deck.frequencies);
  Sweep sweep = deck.adaptive_sweep ? Sweep{true, *deck.adaptive_sweep} : Sweep{};
  if (keys.optional("sweep", sweep, sweep_kind) && sweep.adaptive) deck.adaptive_sweep = sweep.error;

  domain_keys(keys, deck);
  keys.refuse_key(modes_alone && deck.automatic_mesh.accuracy, "accuracy",
                  "judges the results of a source, and this deck has only eigenmodes",
                  "Raise mesh.cells_per_wavelength to see how far they move");
  if (modes_alone) deck.automatic_mesh.accuracy.reset();
  material_keys(keys, deck);
  geometry_keys(keys, deck);
  source_keys(keys, deck);
  port_group_keys(keys, deck);
  keys.optional("solver", deck.solver, solver_keys);
  keys.optional("outputs", deck.outputs, form::block(output_keys));
  keys.refuse_key(sweep.adaptive && deck.ports.empty() && deck.feeds.empty(), "sweep",
                  "can be adaptive only in a deck with ports, since it interpolates S");
}

std::string without_input(Pass& pass) {
  ParameterScope scope;
  return Value{pass}.map([&](Keys& keys) { top_keys(keys, scope, {}); }, true);
}

}  // namespace

Description read_description(const Node& root, const std::string& path,
                             const std::vector<Parameter>& study_point) {
  Description deck{.where = {path}, .boundary_where = {path}, .solver = {.where = {path}}};
  deck.mesh.fill({.where = deck.where});
  Pass pass{Pass::Job::read, deck};
  ParameterScope scope;
  const Entry top(root, scope);
  if (top.is_null()) top.fail("is empty");
  // Before the other keys, which a later format may have added to.
  int version = 0;
  if (const auto given = top.is_map() ? Map(top).find("format") : std::nullopt)
    format({pass, &*given}, version);
  Value{pass, &top}.map([&](Keys& keys) { top_keys(keys, scope, study_point); });
  scope.check_changes_matter(path);
  return deck;
}

std::string band(const Value& value, std::vector<double>& frequencies) {
  if (!value.reading()) return value.as(form::Range{}, frequencies);
  const Entry& range = *value.entry;
  Description& deck = value.pass.deck;
  const bool wavelengths = range.key().starts_with("wavelength");
  std::vector<double> values = range.range(wavelengths ? dimension::length : dimension::frequency);
  for (double& number : values) {
    if (number <= 0)
      range.fail("must be above zero, not " + rounded_text(number) + (wavelengths ? " m" : " Hz"));
    if (wavelengths) number = speed_of_light / number;
  }
  auto [lowest, highest] = std::ranges::minmax(values);
  if (!deck.frequencies.empty()) {
    lowest = std::min(lowest, deck.frequencies.back());
    highest = std::max(highest, deck.frequencies.front());
  }
  if (highest > 1e6 * lowest) {
    deck.warnings.push_back(located(range.where(), "the frequencies run from " + rounded_text(lowest) +
                                                       " Hz to " + rounded_text(highest) +
                                                       " Hz; each value needs its own unit"));
  }
  frequencies = std::move(values);
  return {};
}

}  // namespace oth::deck::yaml

std::string oth::deck::to_yaml(Description deck) {
  yaml::Pass pass{yaml::Pass::Job::write, deck};
  return yaml::without_input(pass).substr(1) + "\n";
}

std::string oth::deck::json_schema() {
  Description deck;
  yaml::Pass pass{yaml::Pass::Job::describe, deck};
  std::string top = yaml::without_input(pass);
  std::string shared;
  for (const auto& [name, schema] : pass.definitions)
    shared += (shared.empty() ? "\n" : ",\n") + yaml::quoted_text(name) + ": " + schema;
  top.insert(top.size() - 1, ", \"$defs\": {" + yaml::indented(shared) + "\n}");
  return R"({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "oth_cuda deck, format )" +
         std::to_string(yaml::format_version) + "\",\n" + top.substr(1) + "\n";
}
