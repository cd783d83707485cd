#pragma once

#include <map>
#include <optional>
#include <vector>

#include "deck/description.hpp"
#include "yaml/entry.hpp"

namespace oth::deck::yaml {

/// The deck's `parameters`, which may use each other in any order, and the `study` that varies them.
class ParameterScope : public Scope {
 public:
  /// Fills in `deck.parameters` and, if there is no `study_point`, `deck.study`.
  void define(const Map& top, const std::vector<Parameter>& study_point, Description& deck);
  /// Refuses a parameter that is studied, or set from outside `deck_file`, and that no expression has used.
  void check_changes_matter(const std::string& deck_file) const;

  bool has_parameter(std::string_view name) const override { return definitions_.contains(name); }
  Quantity parameter(std::string_view name) override;
  std::vector<std::string_view> parameter_names() const override;

 private:
  struct Definition {
    Entry entry;
    std::optional<Entry> study;
    std::optional<Quantity> value;
    bool used = false;
  };

  Definition& declare(const Entry& entry);
  std::vector<StudyAxis> read_study(const Entry& study, const std::vector<Parameter>& study_point,
                                    const std::string& deck_file);
  Quantity value_of(Definition& definition);
  void forget_values();

  std::map<std::string_view, Definition> definitions_;
  std::vector<Definition*> in_order_;
  /// Those being evaluated, each waiting for the next.
  std::vector<std::string_view> waiting_;
};

}  // namespace oth::deck::yaml
