#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "deck/description.hpp"
#include "yaml/entry.hpp"

// The table of keys is a set of functions, one for each kind of map, with a row for each key:
//
//   void pml_keys(Keys& keys, Pml& pml) { keys.optional("order", pml.order, form::non_negative(), "Help."); }
//
// Each is run to list its keys, to read them, to write them in the order of its rows, and to describe them in
// the schema. So it must reach the same rows every time, and change other things only while it is reading.
namespace oth::deck::yaml {

/// One run through the table.
struct Pass {
  enum class Job { read, write, describe };

  Job job;
  /// As far as it has been read, or a copy to write.
  Description& deck;
  /// While reading: indices by name.
  std::unordered_map<std::string, int> materials;
  /// While describing: the schema's $defs.
  std::map<std::string, std::string> definitions;
};

class Keys;

/// A place for one value. Its form is either the function of a map, or a `std::string(const Value&, T&)` that
/// reads the entry into the T, or returns its YAML, or returns its schema.
struct Value {
  Pass& pass;
  /// Only while reading.
  const Entry* entry = nullptr;
  /// Whether a list here has a line for each item.
  bool in_block = false;

  bool reading() const { return entry != nullptr; }
  bool writing() const { return pass.job == Pass::Job::write; }
  bool describing() const { return pass.job == Pass::Job::describe; }

  /// Applies a form, to what an optional holds unless it takes the optional itself. Reading sets a `where`.
  template <class Form, class T>
  std::string as(const Form& form, T& target) const {
    if constexpr (requires { target.where; }) {
      if (entry) target.where = entry->where();
    }
    if constexpr (std::is_invocable_v<const Form&, Keys&, T&>) {
      return map([&](Keys& keys) { form(keys, target); });
    } else if constexpr (std::is_invocable_v<const Form&, const Value&, T&>) {
      return form(*this, target);
    } else {
      if (!target) target = typename T::value_type{};
      return as(form, *target);
    }
  }

  /// Applies the first form or the second. The schema allows both.
  template <class First, class A, class Second, class B>
  std::string either(bool first_applies, const First& first, A& a, const Second& second, B& b) const {
    if (describing()) return "{\"anyOf\": [" + as(first, a) + ", " + as(second, b) + "]}";
    return first_applies ? as(first, a) : as(second, b);
  }

  /// With `block` it is written with a line for each key.
  std::string map(const std::function<void(Keys&)>& rows, bool block = false) const;
  /// While describing: a reference to a shared schema, which `make` gives the first time.
  std::string defined(const std::string& name, const std::function<std::string()>& make) const;
};

/// The rows of one map.
class Keys {
 public:
  /// Both return the entry that they have read, if any. An unset optional or an empty vector is not written.
  template <class T, class Form>
  std::optional<Entry> required(std::string_view key, T& target, const Form& form,
                                std::string_view help = {}) {
    return row(key, true, is_empty(target), help, [&](const Value& value) { return value.as(form, target); });
  }
  template <class T, class Form>
  std::optional<Entry> optional(std::string_view key, T& target, const Form& form,
                                std::string_view help = {}) {
    return row(key, false, is_empty(target), help,
               [&](const Value& value) { return value.as(form, target); });
  }

  /// Applies to the next row. A new key must be left out while it has its default, or fingerprints change.
  Keys& written_if(bool written);
  /// Unless `applies`, the next row is neither required nor written, and is refused with this fault.
  Keys& only_if(bool applies, std::string_view fault, std::string_view remedy = {});

  bool reading() const { return given_.has_value(); }
  bool writing() const { return !listing_ && value_.writing(); }
  Pass& pass() const { return value_.pass; }
  Description& deck() const { return value_.pass.deck; }
  /// These two only while reading.
  const Entry& entry() const { return *value_.entry; }
  const Map& given() const { return *given_; }

  // The rest do nothing except while reading.
  bool has(std::string_view key) const { return reading() && given_->find(key); }
  /// Refuses the map.
  void refuse(bool wrong, std::string_view fault, std::string_view remedy = {}) const;
  /// Refuses the key, if it is given.
  void refuse_key(bool wrong, std::string_view key, std::string_view fault,
                  std::string_view remedy = {}) const;
  /// Refuses a map that has not exactly one of the keys. Returns its place among them, or else `otherwise`.
  int one_of(std::span<const std::string_view> keys, int otherwise = 0) const;
  /// The keys of the rows so far.
  std::span<const std::string_view> so_far() const { return std::span(names_).first(rows_); }

 private:
  friend struct Value;

  struct Condition {
    bool written = true;
    bool applies = true;
    std::string_view fault;
    std::string_view remedy;
  };

  template <class T>
  static bool is_empty(const T& target) {
    if constexpr (requires { target.has_value(); }) return !target.has_value();
    if constexpr (std::is_same_v<T, std::string>) return false;
    if constexpr (requires { target.empty(); }) return target.empty();
    return false;
  }

  Keys(const Value& value, bool block) : value_(value), block_(block) {}
  std::optional<Entry> row(std::string_view key, bool required, bool empty, std::string_view help,
                           const std::function<std::string(const Value&)>& apply);

  Value value_;
  bool block_;
  bool listing_ = true;
  std::vector<std::string_view> names_;
  std::size_t rows_ = 0;
  Condition next_;
  std::optional<Map> given_;
  /// What has been written or described, and the schema's list of required keys.
  std::string text_;
  std::string required_;
};

/// With two more spaces after each line break.
std::string indented(std::string_view text);
/// In double quotes, for YAML and JSON alike.
std::string quoted_text(std::string_view text);
/// Adds an item to a list that commas divide.
void append_item(std::string& list, std::string_view item);

}  // namespace oth::deck::yaml
