#include "yaml/entry.hpp"

#include <algorithm>
#include <cmath>

#include "text/limits.hpp"
#include "text/ranges.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

constexpr std::string_view spaced_range_keys[] = {"from", "to", "points"};

/// Why a list might have come out longer or shorter than its author meant.
std::string hint_at_length(const Node& list, std::size_t wanted) {
  for (const Node::Child& item : list.children) {
    const std::string& text = item.node->text;
    if (std::ranges::count(text, '(') > std::ranges::count(text, ')')) {
      return "YAML split the expression " + in_quotes(text) + " at its comma: put it in quotes";
    }
  }
  if (list.children.size() > wanted) return "Write decimals with a point, not a comma";
  for (const Node::Child& item : list.children) {
    const std::vector<std::string_view> words = split_words(item.node->text);
    for (std::size_t i = 1; i < words.size(); ++i) {
      const auto is_operator = [](std::string_view word) {
        return word.find_first_not_of("+-*/^") > word.size();
      };
      if (!is_operator(words[i - 1]) && !is_operator(words[i]) && !find_unit(words[i])) {
        return "Is a comma missing in " + in_quotes(item.node->text) + "?";
      }
    }
  }
  return {};
}

std::string listed(std::span<const std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

}  // namespace

Entry::Entry(const Entry& parent, std::size_t child) : scope_(parent.scope_) {
  const Node::Child& link = parent.node_->children[child];
  node_ = link.node;
  origin_ = link.origin;
  key_ = &link.key;
  if (parent.is_list()) {
    path_ = parent.path_ + "[" + std::to_string(child) + "]";
  } else {
    path_ = parent.path_.empty() ? link.key : parent.path_ + "." + link.key;
  }
}

std::string Entry::subject() const { return path_.empty() ? "the deck" : in_quotes(path_); }

void Entry::fail(const std::string& fault, const std::string& remedy) const {
  throw DeckError(where(), subject() + " " + fault, remedy);
}

void Entry::fail_unknown_key(const Node::Child& child, std::span<const std::string_view> keys) const {
  const bool lacks_value = child.node->kind == Node::Kind::null;
  std::string remedy = suggest(child.key, keys);
  if (lacks_value && child.key.find(':') != std::string::npos) {
    remedy = "Put a space after the colon";
  } else if (lacks_value && child.key.find(')') != std::string::npos) {
    remedy = "YAML split an expression at its comma: put the expression in quotes";
  } else if (lacks_value && child.key.find_first_of("0123456789") == 0) {
    remedy = "Write decimals with a point, not a comma, and a list in [brackets]";
  }
  throw DeckError(child.origin.location(), "unknown key " + in_quotes(child.key) + " in " + subject(),
                  remedy);
}

Map Entry::map(std::span<const std::string_view> keys) const {
  if (!is_map() && !is_null()) {
    const bool tight_colon = node_->text.find(':') != std::string::npos;
    fail("must be a map", tight_colon ? "Put a space after the colon" : "Its keys are " + listed(keys));
  }
  for (const Node::Child& child : node_->children) {
    if (std::ranges::find(keys, child.key) == keys.end()) fail_unknown_key(child, keys);
  }
  return Map(*this);
}

std::vector<Entry> Entry::members() const {
  if (!is_map() && !is_null()) fail("must be a map of names to values", "Write name: value");
  std::vector<Entry> entries;
  entries.reserve(node_->children.size());
  for (const Node::Child& child : node_->children) {
    const bool stray = child.key.find_first_of(":)") != std::string::npos || parse_number(child.key);
    if (stray && child.node->kind == Node::Kind::null) fail_unknown_key(child, {});
    entries.push_back(Entry(*this, entries.size()));
  }
  return entries;
}

std::vector<Entry> Entry::items() const {
  if (!is_list() && !is_null()) fail("must be a list", "Write [a, b], or start each item's line with '- '");
  std::vector<Entry> entries;
  entries.reserve(node_->children.size());
  while (entries.size() < node_->children.size()) entries.push_back(Entry(*this, entries.size()));
  return entries;
}

std::vector<Entry> Entry::items(std::size_t count) const {
  if (!is_list()) fail("must be a list of " + std::to_string(count) + " values, in [brackets]");
  if (node_->children.size() != count) {
    fail("needs " + std::to_string(count) + (count == 1 ? " value" : " values") + ", not " +
             std::to_string(node_->children.size()),
         hint_at_length(*node_, count));
  }
  return items();
}

std::vector<Entry> Entry::numbers() const {
  std::vector<Entry> entries = items();
  std::size_t suspect = 0, splits = 0;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const Node& item = *entries[i].node_;
    if (!item.follows_digit_and_comma || !is_digit(item.text[0])) continue;
    // No number has two decimal commas, so this list is merely written without spaces.
    if (suspect > 0 && suspect + 1 == i) return entries;
    suspect = i;
    ++splits;
  }
  if (splits == 0 || splits + 1 == entries.size()) return entries;
  fail("holds " + in_quotes(entries[suspect - 1].node_->text + "," + entries[suspect].text()) +
           ", which could be one number or two",
       "Write decimals with a point, and a space after each comma");
}

const std::string& Entry::text() const {
  if (is_null()) fail("has no value");
  if (!is_scalar()) fail(is_list() ? "must be one value, not a list" : "must be one value, not a map");
  return node_->text;
}

std::string Entry::name() const {
  std::string name = printable(text());
  if (name.empty()) fail("is empty");
  return name;
}

bool Entry::boolean() const {
  const std::string word = lower_case(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail("must be true or false, not " + in_quotes(text()));
}

int Entry::choice_index(std::span<const std::string_view> names) const {
  const std::string word = lower_case(text());
  const auto found = std::ranges::find(names, word, lower_case);
  if (found == names.end()) fail("cannot be " + in_quotes(text()), suggest(word, names));
  return found - names.begin();
}

void Entry::fail_expression(const ExpressionError& error) const {
  fail("cannot be " + in_quotes(text()) + ": " + error.what(), error.remedy());
}

Quantity Entry::quantity() const {
  try {
    return evaluate(text(), *scope_);
  } catch (const ExpressionError& error) {
    fail_expression(error);
  }
}

std::complex<double> Entry::converted(const Dimension& dimension) const {
  try {
    return scope_->convert(quantity(), dimension);
  } catch (const ExpressionError& error) {
    fail_expression(error);
  }
}

std::complex<double> Entry::complex(const Dimension& dimension) const {
  const std::complex<double> value = converted(dimension);
  if (!std::isfinite(std::norm(value))) fail("must be finite, not " + in_quotes(text()));
  return value;
}

double Entry::real(const Dimension& dimension) const {
  const std::complex<double> value = complex(dimension);
  if (value.imag() != 0) fail("must be real, not " + in_quotes(text()));
  return value.real();
}

double Entry::positive(const Dimension& dimension) const {
  const double value = real(dimension);
  if (value <= 0) fail("must be positive, not " + in_quotes(text()));
  return value;
}

double Entry::non_negative(const Dimension& dimension) const {
  const double value = real(dimension);
  if (value < 0) fail("must be zero or positive, not " + in_quotes(text()));
  return value;
}

std::int64_t Entry::integer(std::int64_t least, std::int64_t most) const {
  const double value = real();
  const double whole = std::round(value);
  if (std::abs(value - whole) > 1e-9) fail("must be a whole number, not " + rounded_text(value));
  if (whole < least) fail("must be at least " + std::to_string(least) + ", not " + rounded_text(value));
  if (whole > most) fail("is " + rounded_text(value) + ", and the limit is " + std::to_string(most));
  return static_cast<std::int64_t>(whole);
}

double Entry::length_or_infinity() const {
  const std::complex<double> value = converted(dimension::length);
  return std::isinf(value.real()) && value.imag() == 0 ? value.real() : length();
}

std::vector<double> Entry::range(const Dimension& dimension) const {
  if (is_map()) {
    const Map keys = map(spaced_range_keys);
    const double from = keys["from"].real(dimension), to = keys["to"].real(dimension);
    const int points = keys["points"].integer(1, limits::range_points);
    if (points == 1 && from != to) fail("has one point but two ends", "Give one value, or more points");
    return evenly_spaced(from, to, points);
  }
  if (!is_list()) return {real(dimension)};
  if (node_->children.empty()) fail("is empty");
  limits::check(node_->children.size(), limits::range_points, "values in the range", where());
  std::vector<double> values;
  for (const Entry& item : numbers()) values.push_back(item.real(dimension));
  return values;
}

Quantity Entry::range_kind() const {
  if (!is_map() && !is_list()) return quantity();
  std::vector<Entry> values;
  if (is_list()) {
    values = items();
  } else {
    const Map keys = map(spaced_range_keys);
    values = {keys["from"], keys["to"]};
  }
  Quantity kind;
  for (const Entry& value : values) {
    const Quantity quantity = value.quantity();
    if (!quantity.bare()) return quantity;
    if (quantity.factors_of_pi > 0) kind = quantity;
  }
  return kind;
}

std::optional<Entry> Map::find(std::string_view key) const {
  const Node::Child* child = entry_.node_->find(key);
  if (!child) return std::nullopt;
  return Entry(entry_, child - entry_.node_->children.data());
}

Entry Map::operator[](std::string_view key) const {
  std::optional<Entry> entry = find(key);
  if (!entry) entry_.fail("lacks the key " + in_quotes(key));
  return std::move(*entry);
}

std::optional<Entry> Map::at_most_one_of(std::span<const std::string_view> keys) const {
  std::optional<Entry> found;
  for (const std::string_view key : keys) {
    std::optional<Entry> entry = find(key);
    if (entry && found) entry->fail("cannot stand beside " + in_quotes(found->key()), "Keep one of them");
    if (entry) found = std::move(entry);
  }
  return found;
}

Entry Map::one_of(std::span<const std::string_view> keys) const {
  std::optional<Entry> found = at_most_one_of(keys);
  if (!found) entry_.fail("needs one of the keys " + listed(keys));
  return std::move(*found);
}

}  // namespace oth::deck::yaml
