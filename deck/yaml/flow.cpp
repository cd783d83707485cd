#include "deck/yaml/flow.hpp"

#include <algorithm>
#include <cmath>

#include "deck/yaml/names.hpp"
#include "text/ranges.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {

std::string text_scalar(std::string_view text) {
  static constexpr std::string_view reserved[] = {"true", "false", "yes", "no",  "on",
                                                  "off",  "y",     "n",   "null"};
  const std::string lower = lower_case(text);
  const bool plain =
      !lower.empty() && lower[0] >= 'a' && lower[0] <= 'z' && lower.back() != ' ' &&
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_- ") == std::string::npos &&
      std::ranges::count(reserved, lower) == 0;
  if (plain) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string complex_scalar(std::complex<double> value) {
  if (value.imag() == 0) return exact_text(value.real());
  return exact_text(value.real()) + (value.imag() > 0 ? "+" : "") + exact_text(value.imag()) + "j";
}

std::string boolean_scalar(bool value) { return value ? "true" : "false"; }

std::string direction_scalar(const Direction& direction) {
  return std::string(direction.sign > 0 ? "+" : "-").append(names::axes[direction.axis]);
}

std::string flow_range(const std::vector<double>& values) {
  if (values.size() == 1) return exact_text(values[0]);
  if (values.size() > 3 && values == evenly_spaced(values.front(), values.back(), values.size())) {
    return FlowMap().add("from", values.front()).add("to", values.back()).add("points", values.size()).text();
  }
  return flow_list(values, exact_text);
}

FlowMap& FlowMap::add(std::string_view key, std::string_view value) {
  members_.append(members_.empty() ? "" : ", ").append(key).append(": ").append(value);
  return *this;
}

FlowMap& FlowMap::add(std::string_view key, double value) { return add(key, exact_text(value)); }

std::string Lengths::operator()(double metres) const {
  if (std::isinf(metres)) return metres > 0 ? ".inf" : "-.inf";
  const double scaled = unit_.from_si(metres);
  return unit_.to_si(scaled) == metres ? exact_text(scaled) : exact_text(metres) + " m";
}

}  // namespace oth::deck::yaml
