#include "yaml/tree.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "text/limits.hpp"
#include "text/text.hpp"
#include "yaml/screen.hpp"

namespace oth::deck::yaml {
namespace {

/// Builds nodes from yaml-cpp's events. Its own nodes take repeated keys, lack merge keys, and may be cyclic.
class Builder : public YAML::EventHandler {
 public:
  Builder(Tree& tree, const Source& source, std::string_view text)
      : tree_(tree), source_(source), text_(text) {}

  const Node* root() const { return root_ ? root_ : tree_.add({.origin = at(0)}); }
  Origin at(int line) const { return source_.at(line); }
  /// Of the innermost [ or { that is still open, or 0.
  int open_bracket_line() const { return !open_.empty() && open_.back().flow ? open_.back().line : 0; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The mark of a value that was left out is that of whatever follows it.
    const bool is_value = !open_.empty() && open_.back().key;
    finish({.origin = is_value ? open_.back().key_origin : at(mark.line + 1)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const Origin origin = at(mark.line + 1);
    check_tag(tag, origin);
    if (!is_utf8(value)) {
      throw DeckError(origin.location(), "the text " + in_quotes(value) + " is not UTF-8",
                      "Save the deck with the UTF-8 encoding");
    }
    if (!open_.empty() && !open_.back().key) open_.back().merging = value == "<<" && tag != "!";
    const std::string_view before = text_.substr(0, mark.pos);
    finish(
        {.kind = Node::Kind::scalar,
         .text = value,
         .origin = origin,
         .expanded_bytes = static_cast<std::int32_t>(value.size()),
         .follows_digit_and_comma = before.size() > 1 && before.back() == ',' && is_digit(before.end()[-2])},
        anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw DeckError(at(mark.line + 1).location(), "an alias refers to the value that it is part of");
    }
    attach(found->second, at(mark.line + 1));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::Kind::list, mark, tag, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Kind::map, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    bool flow = false;
    int line = 0;
    /// The key that awaits its value.
    const Node* key = nullptr;
    Origin key_origin;
    bool merging = false;
    std::unordered_map<std::string_view, int> key_lines;
    std::vector<const Node*> merged;
  };

  static void check_tag(const std::string& tag, const Origin& origin) {
    if (tag.size() <= 1 || tag.starts_with("tag:yaml.org,2002:")) return;
    throw DeckError(origin.location(), "the tag " + in_quotes(tag) + " has no meaning in a deck",
                    "Put text that starts with ! in quotes");
  }

  void open(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    const Origin origin = at(mark.line + 1);
    check_tag(tag, origin);
    if (open_.size() >= limits::nesting) refuse_nesting(origin.location());
    open_.push_back(
        {{.kind = kind, .origin = origin}, anchor, style == YAML::EmitterStyle::Flow, mark.line + 1});
  }

  void close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    for (const Node* map : done.merged) {
      for (const Node::Child& child : map->children) {
        if (done.key_lines.emplace(child.key, 0).second) done.node.children.push_back(child);
      }
    }
    finish(std::move(done.node), done.anchor);
  }

  void finish(Node node, YAML::anchor_t anchor) {
    const Node* stored = tree_.add(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = stored;
    attach(stored, stored->origin);
  }

  void attach(const Node* node, const Origin& origin) {
    if (open_.empty()) return set_root(node);
    Collection& parent = open_.back();
    parent.node.expanded_values += node->expanded_values;
    parent.node.expanded_bytes += node->expanded_bytes;
    if (parent.node.expanded_values > limits::values) {
      limits::refuse(limits::values, "values, with the aliases written out,", origin.location());
    }
    if (parent.node.expanded_bytes > limits::deck_bytes) {
      limits::refuse(limits::deck_bytes, "bytes, with the aliases written out,", origin.location());
    }
    if (parent.node.kind == Node::Kind::list) {
      parent.node.children.push_back({{}, origin, node});
    } else if (!parent.key) {
      set_key(parent, node, origin);
    } else {
      if (parent.merging) {
        merge(parent, node);
      } else {
        parent.node.children.push_back({parent.key->text, parent.key_origin, node});
      }
      parent.key = nullptr;
      parent.merging = false;
    }
  }

  void set_root(const Node* node) {
    if (node->kind == Node::Kind::null) return;
    if (root_) {
      throw DeckError(node->origin.location(), "a second YAML document starts here",
                      "Keep one deck in each file, with all its top keys equally indented");
    }
    root_ = node;
  }

  static void set_key(Collection& map, const Node* key, const Origin& origin) {
    if (key->kind != Node::Kind::scalar)
      throw DeckError(origin.location(), "a key is missing or is not text");
    const auto [first, fresh] = map.key_lines.emplace(key->text, origin.line);
    if (!fresh) {
      throw DeckError(origin.location(),
                      "the key " + in_quotes(key->text) + " is given twice" +
                          (origin.line > 0 ? ", on lines " + std::to_string(first->second) + " and " +
                                                 std::to_string(origin.line)
                                           : ""),
                      "Join the two, or remove one");
    }
    map.key = key;
    map.key_origin = origin;
  }

  static void merge(Collection& map, const Node* value) {
    if (value->kind == Node::Kind::list) {
      for (const Node::Child& item : value->children) map.merged.push_back(item.node);
    } else {
      map.merged.push_back(value);
    }
    if (std::ranges::any_of(map.merged, [](const Node* node) { return node->kind != Node::Kind::map; })) {
      throw DeckError(map.key_origin.location(), "'<<' takes a map or a list of maps", "Write <<: *anchor");
    }
  }

  Tree& tree_;
  Source source_;
  std::string_view text_;
  std::vector<Collection> open_;
  std::unordered_map<YAML::anchor_t, const Node*> anchors_;
  const Node* root_ = nullptr;
};

[[noreturn]] void refuse_syntax(const YAML::Exception& error, int lines, const Builder& builder) {
  const std::string& message = error.msg;
  int line = std::clamp(error.mark.line + 1, 1, std::max(lines, 1));
  std::string remedy;
  if (message == YAML::ErrorMsg::BLOCK_ENTRY) {
    remedy = "A - followed by a space starts a list item: write a negative value as -w/2, not - w/2";
  } else if (message == YAML::ErrorMsg::UNKNOWN_TOKEN) {
    remedy = "Remove any ``` line, and put text that starts with @ or ` in quotes";
  } else if (message == YAML::ErrorMsg::MAP_VALUE) {
    remedy = "Check the indentation, and put text that holds ': ' in quotes";
  } else if (message == YAML::ErrorMsg::END_OF_SEQ_FLOW || message == YAML::ErrorMsg::END_OF_MAP_FLOW ||
             message == YAML::ErrorMsg::FLOW_END) {
    if (builder.open_bracket_line() > 0) line = builder.open_bracket_line();
    remedy = "Look for a missing comma, ] or }";
  } else if (message == YAML::ErrorMsg::END_OF_MAP || message == YAML::ErrorMsg::END_OF_SEQ) {
    remedy = "Check the indentation";
  }
  throw DeckError(builder.at(line).location(), "this is not valid YAML (" + in_quotes(message) + ")", remedy);
}

}  // namespace

const Node::Child* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(children, key, &Child::key);
  return found == children.end() ? nullptr : &*found;
}

const Node* Tree::parse(std::string_view bytes, const std::string& file, bool numbered) {
  const Source source{origin(file).file, numbered};
  std::istringstream stream(screened(bytes, source));
  Builder builder(*this, source, stream.view());
  try {
    YAML::Parser parser(stream);
    // On a stray comma yaml-cpp reports empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents > limits::nesting)
        throw DeckError({file}, "this is not valid YAML", "Look for a stray comma");
    }
  } catch (const YAML::Exception& error) {
    refuse_syntax(error, std::ranges::count(stream.view(), '\n'), builder);
  }
  return builder.root();
}

}  // namespace oth::deck::yaml
