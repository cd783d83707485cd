#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/expression.hpp"
#include "yaml/tree.hpp"

namespace oth::deck::yaml {

class Map;

/// A value of the deck, read as the type that its key calls for. Every fault is a DeckError that names it.
class Entry {
 public:
  Entry(const Node& root, Scope& scope) : node_(&root), origin_(root.origin), scope_(&scope) {}

  const std::string& key() const { return *key_; }
  Location where() const { return origin_.location(); }
  /// `fault` continues a sentence that starts with the entry's path.
  [[noreturn]] void fail(const std::string& fault, const std::string& remedy = {}) const;

  bool is_map() const { return node_->kind == Node::Kind::map; }
  bool is_list() const { return node_->kind == Node::Kind::list; }
  bool is_scalar() const { return node_->kind == Node::Kind::scalar; }
  bool is_null() const { return node_->kind == Node::Kind::null; }

  /// Refuses any other key. A key with no value counts as an empty map or list.
  Map map(std::span<const std::string_view> keys) const;
  /// Of a map whose keys the user chooses.
  std::vector<Entry> members() const;
  std::vector<Entry> items() const;
  std::vector<Entry> items(std::size_t count) const;
  /// Of a list of any length, where a decimal comma would otherwise pass for one more item.
  std::vector<Entry> numbers() const;

  const std::string& text() const;
  /// One printable line, not empty.
  std::string name() const;
  bool boolean() const;
  template <class Enum = int>
  Enum choice(std::span<const std::string_view> names) const {
    return static_cast<Enum>(choice_index(names));
  }

  /// As written, before a bare number is given a unit.
  Quantity quantity() const;
  std::complex<double> complex(const Dimension& dimension = {}) const;
  double real(const Dimension& dimension = {}) const;
  double positive(const Dimension& dimension = {}) const;
  double non_negative(const Dimension& dimension = {}) const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  double length() const { return real(dimension::length); }
  double length_or_infinity() const;

  /// One value, a list, or {from, to, points}, in the order written.
  std::vector<double> range(const Dimension& dimension) const;
  /// The value of a range that tells most of what it holds: the first with a unit, or else a multiple of pi.
  Quantity range_kind() const;

 private:
  friend class Map;

  Entry(const Entry& parent, std::size_t child);
  std::string subject() const;
  int choice_index(std::span<const std::string_view> names) const;
  std::complex<double> converted(const Dimension& dimension) const;
  [[noreturn]] void fail_expression(const ExpressionError& error) const;
  [[noreturn]] void fail_unknown_key(const Node::Child& child, std::span<const std::string_view> keys) const;

  const Node* node_;
  Origin origin_;
  Scope* scope_;
  const std::string* key_ = nullptr;
  std::string path_;
};

/// A map whose keys are all known.
class Map {
 public:
  explicit Map(Entry entry) : entry_(std::move(entry)) {}

  std::optional<Entry> find(std::string_view key) const;
  /// Refuses a map that lacks the key.
  Entry operator[](std::string_view key) const;
  /// Refuses a map that has more than one of the keys.
  std::optional<Entry> at_most_one_of(std::span<const std::string_view> keys) const;
  /// Refuses a map that has not exactly one of the keys.
  Entry one_of(std::span<const std::string_view> keys) const;

 private:
  Entry entry_;
};

}  // namespace oth::deck::yaml
