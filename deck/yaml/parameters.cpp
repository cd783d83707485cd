#include "deck/yaml/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {

void ParameterScope::define(const Map& top, const std::vector<Parameter>& study_point, Description& deck) {
  if (const auto parameters = top.find("parameters")) {
    for (const Entry& entry : parameters->members()) declare(entry);
  }
  if (const auto study = top.find("study")) {
    std::vector<StudyAxis> axes = read_study(*study, study_point, deck.where.file);
    if (study_point.empty()) deck.study = std::move(axes);
  }
  for (Definition* definition : in_order_) {
    const Quantity quantity = value_of(*definition);
    deck.parameters.push_back(
        {definition->entry.key(), quantity.value.real(), quantity.dimension.symbol(), quantity.value.imag()});
  }
}

ParameterScope::Definition& ParameterScope::declare(const Entry& entry) {
  if (!is_parameter_name(entry.key()) || printable(entry.key()) != entry.key()) {
    entry.fail("is not a valid name",
               "Use letters, digits and _, starting with a letter; pi, inf and j are taken");
  }
  const auto [place, fresh] = definitions_.emplace(entry.key(), Definition{entry});
  if (fresh) in_order_.push_back(&place->second);
  return place->second;
}

std::vector<StudyAxis> ParameterScope::read_study(const Entry& study,
                                                  const std::vector<Parameter>& study_point,
                                                  const std::string& deck_file) {
  std::vector<StudyAxis> axes;
  std::vector<std::pair<Entry, Quantity>> chosen;
  std::int64_t combinations = 1;
  for (const Entry& entry : study.members()) {
    // One job of an array sets the parameter, and means that value alone.
    const auto defined = definitions_.find(entry.key());
    if (defined != definitions_.end() && defined->second.entry.where().file != deck_file) continue;
    Quantity kind = entry.range_kind();
    StudyAxis axis{entry.key(), entry.range(kind.dimension), kind.dimension.symbol()};
    if (std::set(axis.values.begin(), axis.values.end()).size() < axis.values.size())
      entry.fail("repeats a value");
    combinations *= std::ssize(axis.values);
    limits::check(combinations, limits::study_combinations, "combinations in the study", study.where());
    const auto given = std::ranges::find(study_point, axis.name, &Parameter::name);
    kind.value = given == study_point.end() ? axis.values[0] : given->value;
    chosen.emplace_back(entry, kind);
    axes.push_back(std::move(axis));
  }
  forget_values();
  for (const auto& [entry, value] : chosen) {
    Definition& definition = declare(entry);
    definition.study = entry;
    definition.value = value;
  }
  return axes;
}

void ParameterScope::forget_values() {
  for (Definition* definition : in_order_) definition->value.reset();
}

void ParameterScope::check_changes_matter(const std::string& deck_file) const {
  std::vector<std::string_view> used;
  for (const auto& [name, definition] : definitions_) {
    if (definition.used) used.push_back(name);
  }
  for (const auto& [name, definition] : definitions_) {
    if (definition.used || (!definition.study && definition.entry.where().file == deck_file)) continue;
    definition.study.value_or(definition.entry)
        .fail("is used nowhere in the deck, so changing it has no effect", suggest(name, used));
  }
}

Quantity ParameterScope::parameter(std::string_view name) {
  Definition& definition = definitions_.at(name);
  definition.used = true;
  return value_of(definition);
}

std::vector<std::string_view> ParameterScope::parameter_names() const {
  std::vector<std::string_view> names;
  names.reserve(definitions_.size());
  for (const auto& definition : definitions_) names.push_back(definition.first);
  return names;
}

Quantity ParameterScope::value_of(Definition& definition) {
  if (definition.value) return *definition.value;
  const Entry& entry = definition.entry;
  if (const auto start = std::ranges::find(waiting_, entry.key()); start != waiting_.end()) {
    std::string circle;
    for (const std::string_view name : std::span(start, waiting_.end())) circle.append(name).append(" -> ");
    entry.fail("depends on itself: " + circle + entry.key());
  }
  if (waiting_.size() >= limits::nesting) {
    entry.fail("ends a chain of parameters that wait for later ones, longer than the limit of " +
                   std::to_string(limits::nesting),
               "Define parameters before those that use them");
  }
  waiting_.push_back(entry.key());
  const Quantity quantity = entry.quantity();
  waiting_.pop_back();
  if (!std::isfinite(std::norm(quantity.value))) entry.fail("must be finite");
  definition.value = quantity;
  return quantity;
}

}  // namespace oth::deck::yaml
