#pragma once

#include <complex>
#include <string>
#include <string_view>
#include <vector>

#include "deck/sources.hpp"
#include "text/units.hpp"

// Pieces of YAML text that read back to the same bits.
namespace oth::deck::yaml {

/// Quoted unless every YAML reader would take it for text as it is.
std::string text_scalar(std::string_view text);
std::string complex_scalar(std::complex<double> value);
std::string boolean_scalar(bool value);
std::string direction_scalar(const Direction& direction);

/// "[a, b, c]", with each item written by `write`.
template <class Items, class Write>
std::string flow_list(const Items& items, Write write) {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() > 1 ? ", " : "").append(write(item));
  return text + "]";
}

/// A single value, {from, to, points} if that gives the same values, or else a list.
std::string flow_range(const std::vector<double>& values);

/// "{key: value, ...}".
class FlowMap {
 public:
  FlowMap& add(std::string_view key, std::string_view value);
  FlowMap& add(std::string_view key, double value);
  std::string text() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

/// Writes lengths in the deck's unit, except those that this would round.
class Lengths {
 public:
  explicit Lengths(const Unit& unit) : unit_(unit) {}

  std::string operator()(double metres) const;
  /// A point, a list of points, and so on.
  template <class Items>
  std::string operator()(const Items& items) const {
    return flow_list(items, *this);
  }

 private:
  Unit unit_;
};

}  // namespace oth::deck::yaml
