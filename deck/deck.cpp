#include "deck/deck.hpp"

#include "deck/oth/read.hpp"
#include "deck/validate.hpp"
#include "deck/yaml/table.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"
#include "yaml/overrides.hpp"

namespace oth::deck {
namespace {

Description parse_yaml(const std::string& text, const std::string& path,
                       const std::vector<std::string>& overrides, const std::vector<Parameter>& study_point,
                       bool numbered) {
  yaml::Tree tree;
  const yaml::Node* root = tree.parse(text, path, numbered);
  if (root->kind == yaml::Node::Kind::map) {
    for (const std::string& assignment : overrides) root = yaml::apply_override(tree, root, assignment);
  }
  return yaml::read_description(*root, path, study_point);
}

Description parse_openthfd(const std::string& bytes, const std::string& path,
                           const std::vector<std::string>& overrides) {
  Description deck = openthfd::read_description(bytes, path);
  if (overrides.empty()) return deck;
  // The lines of the converted text would mean nothing to the user.
  Description changed = parse_yaml(to_yaml(deck), path, overrides, {}, false);
  changed.warnings = std::move(deck.warnings);
  return changed;
}

}  // namespace

bool is_openthfd_path(const std::string& path) {
  const std::string name = lower_case(path);
  return name.ends_with(".oth") || name.ends_with(".ofd");
}

Description read_deck(const std::string& path, const std::vector<std::string>& overrides,
                      const std::vector<Parameter>& study_point) {
  return parse_deck(read_deck_bytes(path), path, overrides, study_point);
}

std::string read_deck_bytes(const std::string& path) { return read_file(path, limits::deck_bytes, {path}); }

Description parse_deck(const std::string& bytes, const std::string& path,
                       const std::vector<std::string>& overrides, const std::vector<Parameter>& study_point) {
  limits::check(bytes.size(), limits::deck_bytes, "bytes in the deck", {path});
  Description deck = is_openthfd_path(path) || openthfd::has_header(bytes, path)
                         ? parse_openthfd(bytes, path, overrides)
                         : parse_yaml(bytes, path, overrides, study_point, true);
  validate(deck);
  return deck;
}

}  // namespace oth::deck
