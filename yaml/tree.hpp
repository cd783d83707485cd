#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "text/error.hpp"

namespace oth::deck::yaml {

/// A Location that does not own its file's name.
struct Origin {
  const std::string* file = nullptr;
  int line = 0;

  Location location() const { return {*file, line}; }
};

/// A text that is being parsed.
struct Source {
  const std::string* file = nullptr;
  /// Whether its lines mean anything to the user.
  bool numbered = true;

  Origin at(int line) const { return {file, numbered ? line : 0}; }
};

/// Scalars keep their text, so that YAML's guesses at types play no part. Aliases share their anchor's node.
struct Node {
  enum class Kind { null, scalar, list, map };

  /// An item of a list, or a key and its value. Merge keys are already resolved.
  struct Child {
    std::string key;
    Origin origin;
    const Node* node = nullptr;
  };

  Kind kind = Kind::null;
  std::string text;
  std::vector<Child> children;
  Origin origin;
  /// In and under this node, with aliases written out.
  std::int32_t expanded_values = 1;
  std::int32_t expanded_bytes = 0;
  /// Whether a digit and a comma stand right before it, as before the 5 of [0, 1,5].
  bool follows_digit_and_comma = false;

  const Child* find(std::string_view key) const;
};

/// Owns the nodes of a deck and of its overrides.
class Tree {
 public:
  /// Parses one document, or throws DeckError. Without `numbered`, faults are blamed on `file` as a whole.
  const Node* parse(std::string_view bytes, const std::string& file, bool numbered = true);
  const Node* add(Node node) { return &nodes_.emplace_back(std::move(node)); }
  Origin origin(const std::string& file) { return {&files_.emplace_back(file), 0}; }

 private:
  std::deque<Node> nodes_;
  std::deque<std::string> files_;
};

}  // namespace oth::deck::yaml
