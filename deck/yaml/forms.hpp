#pragma once

#include <algorithm>
#include <array>
#include <complex>

#include "deck/yaml/keys.hpp"

// The forms that the values of a deck take. What they write reads back to the same bits.
namespace oth::deck::yaml::form {

/// A real number. A length is written in the deck's unit, unless that would round it.
struct Real {
  double (Entry::*read)(const Dimension&) const;
  Dimension dimension;
  std::string operator()(const Value& value, double& number) const;
};
constexpr Real real(const Dimension& dimension = {}) { return {&Entry::real, dimension}; }
constexpr Real positive(const Dimension& dimension = {}) { return {&Entry::positive, dimension}; }
constexpr Real non_negative(const Dimension& dimension = {}) { return {&Entry::non_negative, dimension}; }
inline constexpr Real length = real(dimension::length);
inline constexpr Real angle = real(dimension::angle);
std::string length_or_infinity(const Value& value, double& metres);

struct Integer {
  int least = 0;
  int most = 0;
  std::string operator()(const Value& value, int& number) const;
  std::string operator()(const Value& value, std::int64_t& number) const;
};

struct Complex {
  Dimension dimension;
  std::string operator()(const Value& value, std::complex<double>& number) const;
};

/// One value, a list, or {from, to, points}.
struct Range {
  Dimension dimension;
  std::string operator()(const Value& value, std::vector<double>& numbers) const;
};

std::string boolean(const Value& value, bool& flag);
/// One printable line, not empty.
std::string name(const Value& value, std::string& text);
/// Relative to the deck's folder.
std::string path(const Value& value, std::string& text);
std::string length_unit(const Value& value, std::string& symbol);
/// By its name, as an index into the deck's.
std::string material(const Value& value, int& index);
/// "+x", "-z"; no sign means +.
std::string direction(const Value& value, Direction& way);
std::string point(const Value& value, Vec3& at);
std::string pair(const Value& value, Vec2& at);

/// The schema of a choice, while describing.
std::string one_word_of(const Value& value, std::span<const std::string_view> words);

/// The words are in the order of the values of T.
template <class T>
constexpr auto choice(std::span<const std::string_view> words) {
  return [=](const Value& value, T& chosen) {
    if (value.reading()) chosen = value.entry->choice<T>(words);
    return value.writing() ? std::string(words[static_cast<std::size_t>(chosen)]) : one_word_of(value, words);
  };
}

inline constexpr std::string_view axis_names[] = {"x", "y", "z"};
inline constexpr auto axis = choice<int>(axis_names);

/// `fewest` is only for the schema, since each key has its own words for too few.
template <class Form>
constexpr auto list(Form item, int fewest = 0) {
  return [=]<class T>(const Value& value, std::vector<T>& items) -> std::string {
    if (value.reading()) {
      for (const Entry& entry : value.entry->items())
        Value{value.pass, &entry}.as(item, items.emplace_back());
      return {};
    }
    const Value inner{value.pass};
    if (value.describing()) {
      T any{};
      const std::string least = fewest > 0 ? "\"minItems\": " + std::to_string(fewest) + ", " : "";
      return R"({"type": "array", )" + least + "\"items\": " + inner.as(item, any) + "}";
    }
    std::string text;
    for (T& one : items)
      value.in_block ? void(text += "\n- " + inner.as(item, one)) : append_item(text, inner.as(item, one));
    return value.in_block ? text : "[" + text + "]";
  };
}

template <class Form>
constexpr auto array(Form item) {
  return [=]<class T, std::size_t count>(const Value& value, std::array<T, count>& items) -> std::string {
    if (value.reading()) {
      const std::vector<Entry> entries = value.entry->items(count);
      for (std::size_t i = 0; i < count; ++i) Value{value.pass, &entries[i]}.as(item, items[i]);
      return {};
    }
    std::vector<T> all(items.begin(), items.end());
    std::string text = list(item, count)(Value{value.pass}, all);
    return value.describing() ? text.insert(1, "\"maxItems\": " + std::to_string(count) + ", ") : text;
  };
}

/// An array, or one value for all of its items.
template <class Form>
constexpr auto one_or_each(Form item) {
  return [=]<class T, std::size_t count>(const Value& value, std::array<T, count>& items) -> std::string {
    const bool one = value.reading() ? !value.entry->is_list() : std::ranges::count(items, items[0]) == count;
    std::string text = value.either(one, item, items[0], array(item), items);
    if (one) std::fill(items.begin() + 1, items.end(), items[0]);
    return text;
  };
}

/// A map from the `name` of each item to the item.
template <class Form>
constexpr auto by_name(Form item) {
  return [=]<class T>(const Value& value, std::vector<T>& items) -> std::string {
    if (value.reading()) {
      for (const Entry& entry : value.entry->members())
        Value{value.pass, &entry}.as(item, items.emplace_back(T{.name = entry.key()}));
      return {};
    }
    const Value inner{value.pass};
    if (T any{}; value.describing())
      return R"({"type": "object", "additionalProperties": )" + inner.as(item, any) + "}";
    std::string text;
    for (T& one : items) text += "\n" + name(inner, one.name) + ": " + inner.as(item, one);
    return text;
  };
}

/// A map that is written with a line for each key.
template <class T>
constexpr auto block(void (*rows)(Keys&, T&)) {
  return
      [=](const Value& value, T& target) { return value.map([&](Keys& keys) { rows(keys, target); }, true); };
}

/// Stands once in the schema, under this name, and so may contain itself.
template <class Form>
constexpr auto named(const char* title, Form form) {
  return [=](const Value& value, auto& target) -> std::string {
    return value.describing() ? value.defined(title, [&] { return value.as(form, target); })
                              : value.as(form, target);
  };
}

/// For an entry that the map's function reads by itself.
template <class Form>
constexpr auto unread(Form form) {
  return [=](const Value& value, auto& target) -> std::string {
    return value.reading() ? std::string() : value.as(form, target);
  };
}

}  // namespace oth::deck::yaml::form
