#include "deck/yaml/read.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "deck/yaml/names.hpp"
#include "deck/yaml/parameters.hpp"
#include "text/constants.hpp"
#include "text/ranges.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

void check_format(const Node& root, Scope& scope) {
  const Entry deck(root, scope);
  if (deck.is_null()) deck.fail("is empty");
  // Before the other keys, which a later format may have added to.
  const auto format = deck.is_map() ? Map(deck).find("format") : std::nullopt;
  if (format && format->integer(1, 1'000'000) > format_version) {
    format->fail("is " + format->text() + ", and this release reads format " + std::to_string(format_version),
                 "Install a newer oth_cuda");
  }
}

void read_frequencies(const Map& top, Description& deck) {
  static constexpr std::string_view keys[] = {"frequency", "wavelength"};
  deck.frequencies = sorted_frequencies(read_band(top.one_of(keys), deck));
}

std::optional<double> read_sweep_kind(const Entry& entry, const Description& deck) {
  static constexpr std::string_view kinds[] = {"direct", "adaptive"};
  double error = 1e-3;
  if (entry.is_map()) {
    const Entry allowed = entry.map({"adaptive"})["adaptive"];
    error = allowed.positive();
    if (error >= 1) allowed.fail("must be less than 1", "It is the error allowed in S, such as 1e-3");
  } else if (entry.choice(kinds) == 0) {
    return std::nullopt;
  }
  if (deck.ports.empty() && deck.feeds.empty())
    entry.fail("can be adaptive only in a deck with ports, since it interpolates S");
  return error;
}

SolverSettings read_solver(const Entry& entry) {
  const Map keys = entry.map({"method", "preconditioner", "tolerance", "max_iterations"});
  SolverSettings solver{.where = entry.where()};
  if (const auto method = keys.find("method")) {
    solver.method = method->choice<SolverSettings::Method>(names::methods);
  }
  if (const auto preconditioner = keys.find("preconditioner")) {
    solver.preconditioner = preconditioner->choice<SolverSettings::Preconditioner>(names::preconditioners);
  }
  if (const auto tolerance = keys.find("tolerance")) {
    solver.tolerance = tolerance->positive();
    if (solver.tolerance >= 1)
      tolerance->fail("must be less than 1", "It is a relative residual, such as 1e-6");
  }
  if (const auto cap = keys.find("max_iterations")) solver.max_iterations = cap->integer(1, 2'000'000'000);
  return solver;
}

}  // namespace

Description read_description(const Node& root, const std::string& path,
                             const std::vector<Parameter>& study_point) {
  ParameterScope scope;
  check_format(root, scope);
  const Map top =
      Entry(root, scope).map({"format",          "title",      "units",      "rules",      "parameters",
                              "study",           "frequency",  "wavelength", "sweep",      "mesh",
                              "boundary",        "pml",        "materials",  "background", "geometry",
                              "ports",           "loads",      "plane_wave", "currents",   "feeds",
                              "feed_resistance", "edge_loads", "solver",     "outputs"});
  Description deck{.where = {path}};
  if (const auto title = top.find("title"); title && !title->is_null()) deck.title = printable(title->text());
  if (const auto units = top.find("units")) {
    scope.length_unit = units->length_unit();
    deck.units = {scope.length_unit.exponent == -6 ? "um" : units->text(), scope.length_unit.to_si(1)};
  }
  if (const auto rules = top.find("rules")) deck.rules = rules->choice<Rules>(names::rules);
  scope.define(top, study_point, deck);
  read_frequencies(top, deck);
  read_domain(top, deck);
  read_materials(top, deck);
  read_geometry(top, deck);
  read_sources(top, deck);
  deck.solver = top.find("solver") ? read_solver(top["solver"]) : SolverSettings{.where = deck.where};
  read_outputs(top, deck);
  if (const auto sweep = top.find("sweep")) deck.adaptive_sweep = read_sweep_kind(*sweep, deck);
  scope.check_changes_matter(path);
  return deck;
}

std::string path_beside_deck(const Entry& file, const Description& deck) {
  return (std::filesystem::path(deck.where.file).parent_path() / file.name()).string();
}

Unit unit_of_file(const Map& keys, const Description& deck) {
  const auto units = keys.find("units");
  return units ? units->length_unit() : *find_unit(deck.units.name);
}

Box read_corners(const Map& keys) {
  Box box{keys["from"].point(), keys["to"].point()};
  for (int axis = 0; axis < 3; ++axis) {
    if (box.from[axis] > box.to[axis]) std::swap(box.from[axis], box.to[axis]);
  }
  return without_rounding(box);
}

EdgeSite read_edge(const Map& keys) { return {keys["axis"].axis(), keys["at"].point()}; }

std::vector<double> read_band(const Entry& range, Description& deck) {
  const bool wavelengths = range.key().starts_with("wavelength");
  std::vector<double> values = range.range(wavelengths ? dimension::length : dimension::frequency);
  for (double& value : values) {
    if (value <= 0)
      range.fail("must be above zero, not " + rounded_text(value) + (wavelengths ? " m" : " Hz"));
    if (wavelengths) value = speed_of_light / value;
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
  return values;
}

}  // namespace oth::deck::yaml
