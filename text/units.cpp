#include "text/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "text/constants.hpp"
#include "text/text.hpp"

namespace oth::deck {
namespace {

struct NamedUnit {
  std::string_view symbol;
  Unit unit;
};

constexpr double hertz_per_electronvolt = 1.602176634e-19 / 6.62607015e-34;

/// The first of each dimension is the one that is printed.
constexpr NamedUnit units_with_prefixes[] = {
    {"m", {dimension::length}},          {"s", {dimension::time}},
    {"Hz", {dimension::frequency}},      {"V", {dimension::voltage}},
    {"A", {dimension::current}},         {"ohm", {dimension::resistance}},
    {"S", {dimension::conductance}},     {"H", {dimension::inductance}},
    {"F", {dimension::capacitance}},     {"ohms", {dimension::resistance}},
    {"Ohm", {dimension::resistance}},    {"Ohms", {dimension::resistance}},
    {"\u03A9", {dimension::resistance}}, {"\u2126", {dimension::resistance}},
    {"Am", {dimension::current_moment}}, {"eV", {dimension::frequency, 0, hertz_per_electronvolt}}};

constexpr NamedUnit units_without_prefixes[] = {
    {"cm", {dimension::length, -2}},       {"in", {dimension::length, -4, 254}},
    {"mil", {dimension::length, -7, 254}}, {"deg", {dimension::angle}},
    {"\u00B0", {dimension::angle}},        {"rad", {dimension::angle, 0, 1 / radians_per_degree}}};

constexpr std::pair<std::string_view, int> si_prefixes[] = {
    {"", 0},        {"a", -18}, {"f", -15}, {"p", -12}, {"n", -9}, {"u", -6}, {"\u00B5", -6},
    {"\u03BC", -6}, {"m", -3},  {"k", 3},   {"M", 6},   {"G", 9},  {"T", 12}, {"P", 15}};

double shift_decimal_point(double value, int places) {
  if (places == 0 || value == 0 || !std::isfinite(value)) return value;
  std::array<char, 40> text{};
  char* const limit = text.data() + text.size();
  char* end = std::to_chars(text.data(), limit, value, std::chars_format::scientific).ptr;
  char* const power = text.data() + std::string_view(text.data(), end).find('e') + 1;
  int exponent = 0;
  std::from_chars(power + (*power == '+'), end, exponent);
  end = std::to_chars(power, limit, exponent + places).ptr;
  double shifted = 0;
  const bool in_range = std::from_chars(text.data(), end, shifted).ec == std::errc();
  return in_range ? shifted : value * std::pow(10.0, places);
}

}  // namespace

Dimension Dimension::times(const Dimension& other, double power) const {
  return {metre + other.metre * power, second + other.second * power, volt + other.volt * power,
          ampere + other.ampere * power, degree + other.degree * power};
}

std::string Dimension::symbol() const {
  for (const auto& [name, unit] : units_with_prefixes) {
    if (unit.dimension == *this) return std::string(name);
  }
  if (*this == dimension::conductivity) return "S m^-1";
  if (*this == dimension::magnetic_conductivity) return "ohm m^-1";
  const std::pair<const char*, double> powers[] = {
      {"V", volt}, {"A", ampere}, {"m", metre}, {"s", second}, {"deg", degree}};
  std::string text;
  for (const auto& [name, power] : powers) {
    if (power == 0) continue;
    text.append(text.empty() ? "" : " ").append(name);
    if (power != 1) text.append("^").append(exact_text(power));
  }
  return text;
}

double Unit::to_si(double value) const { return shift_decimal_point(value * factor, exponent); }

double Unit::from_si(double value) const { return shift_decimal_point(value, -exponent) / factor; }

std::optional<Unit> find_unit(std::string_view symbol) {
  for (const auto& [name, unit] : units_without_prefixes) {
    if (symbol == name) return unit;
  }
  for (const auto& [prefix, exponent] : si_prefixes) {
    if (!symbol.starts_with(prefix)) continue;
    // A slip of the shift key must not make megametres of millimetres, nor millihertz of megahertz.
    if ((exponent > 0 && symbol.substr(prefix.size()) == "m") || symbol == "mHz") break;
    for (const auto& [name, unit] : units_with_prefixes) {
      if (symbol.substr(prefix.size()) == name) return Unit{unit.dimension, exponent, unit.factor};
    }
  }
  return std::nullopt;
}

std::string suggest_unit(std::string_view symbol) {
  static constexpr std::string_view common[] = {"m",   "cm",  "mm",  "um",  "nm", "in", "mil", "Hz", "kHz",
                                                "MHz", "GHz", "THz", "ohm", "pF", "nH", "ps",  "deg"};
  return suggest(symbol, common);
}

}  // namespace oth::deck
