#include "yaml/overrides.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

/// "ports[0].from" and "ports.0.from" both give ports, 0, from.
std::vector<std::string> path_steps(std::string_view path, const Location& where) {
  std::vector<std::string> steps(1);
  for (const char c : path) {
    if (c == '.' || c == '[') {
      steps.emplace_back();
    } else if (c != ']') {
      steps.back() += c;
    }
  }
  if (steps.size() > limits::nesting || std::ranges::any_of(steps, &std::string::empty)) {
    throw DeckError(where, in_quotes(path) + " is not a path of keys", "Write it like solver.method");
  }
  return steps;
}

class Override {
 public:
  /// A null value removes the key or item.
  Override(Tree& tree, Origin origin, const Node* value) : tree_(tree), origin_(origin), value_(value) {}

  const Node* applied(const Node* node, std::string_view key, std::span<const std::string> steps) const {
    if (steps.empty()) return value_;
    Node copy = container(node, key);
    const std::size_t index =
        copy.kind == Node::Kind::list ? item_index(copy, key, steps[0]) : key_index(copy, steps[0]);
    const bool removing = value_->kind == Node::Kind::null;
    if (index == copy.children.size()) {
      if (removing) throw DeckError(origin_.location(), "there is no " + in_quotes(steps[0]) + " to remove");
      copy.children.push_back({steps[0], origin_, nullptr});
    }
    Node::Child& child = copy.children[index];
    child.node = applied(child.node, steps[0], steps.subspan(1));
    if (steps.size() == 1) child.origin = origin_;
    if (steps.size() == 1 && removing) copy.children.erase(copy.children.begin() + index);
    return tree_.add(std::move(copy));
  }

 private:
  Node container(const Node* node, std::string_view key) const {
    if (!node || node->kind == Node::Kind::null) return {.kind = Node::Kind::map, .origin = origin_};
    if (node->kind != Node::Kind::scalar) return *node;
    if (key == "boundary") return {Node::Kind::map, {}, {{"all", node->origin, node}}, node->origin};
    throw DeckError(origin_.location(), in_quotes(key) + " is a single value in the deck, and has no keys",
                    "Set it as a whole");
  }

  static std::size_t key_index(const Node& map, const std::string& key) {
    return std::ranges::find(map.children, key, &Node::Child::key) - map.children.begin();
  }

  std::size_t item_index(const Node& list, std::string_view key, const std::string& step) const {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
    if (error == std::errc() && end == step.data() + step.size()) {
      if (index < list.children.size()) return index;
      throw DeckError(origin_.location(), in_quotes(key) + " has no item " + step,
                      "It has " + std::to_string(list.children.size()) + ", counted from 0");
    }
    std::vector<std::string_view> names;
    for (std::size_t item = 0; item < list.children.size(); ++item) {
      const Node::Child* name = list.children[item].node->find("name");
      if (!name) continue;
      names.push_back(name->node->text);
      if (names.back() == step) index = item;
    }
    const auto matches = std::ranges::count(names, step);
    if (matches == 1) return index;
    throw DeckError(
        origin_.location(),
        in_quotes(key) + (matches ? " has several items named " : " has no item named ") + in_quotes(step),
        matches || names.empty() ? "Give the item's number, counted from 0" : suggest(step, names));
  }

  Tree& tree_;
  Origin origin_;
  const Node* value_;
};

}  // namespace

const Node* apply_override(Tree& tree, const Node* root, const std::string& assignment) {
  if (!is_utf8(assignment)) throw DeckError({"-set"}, in_quotes(assignment) + " is not UTF-8");
  const Origin origin = tree.origin("-set " + printable(assignment));
  const std::size_t equals = assignment.find('=');
  const std::string_view text =
      equals == std::string::npos ? "" : trim(std::string_view(assignment).substr(equals + 1));
  if (text.empty()) {
    throw DeckError(origin.location(), "the value is missing",
                    "Write PATH=VALUE, or PATH=null to remove a key");
  }
  const std::vector<std::string> steps = path_steps(trim(assignment.substr(0, equals)), origin.location());
  const Node* value =
      steps == std::vector<std::string>{"title"}
          ? tree.add({.kind = Node::Kind::scalar, .text = std::string(text), .origin = origin})
          : tree.parse(text, *origin.file, false);

  // The band is given one way or the other, so setting one replaces both.
  if (steps.size() == 1 && (steps[0] == "frequency" || steps[0] == "wavelength")) {
    Node copy = *root;
    const std::string_view other = steps[0] == "frequency" ? "wavelength" : "frequency";
    std::erase_if(copy.children, [&](const Node::Child& child) { return child.key == other; });
    root = tree.add(std::move(copy));
  }
  return Override(tree, origin, value).applied(root, "the deck", steps);
}

}  // namespace oth::deck::yaml
