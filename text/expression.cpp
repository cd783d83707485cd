#include "text/expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>

#include "text/constants.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck {
namespace {

using Number = std::complex<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Takes in every character outside ASCII, for the sake of Greek letters.
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80); }

std::string describe(const Dimension& dimension) {
  return dimension == dimension::none ? "a plain number" : "a value in " + dimension.symbol();
}

/// Exact at multiples of 90 degrees, so that a turned point stays on its mesh line.
double sine_of_degrees(double angle) {
  const double turned = std::remainder(angle, 360.0);
  const double folded = std::abs(turned) > 90 ? std::copysign(180.0, turned) - turned : turned;
  return std::sin(folded * radians_per_degree);
}

struct RealFunction {
  std::string_view name;
  Dimension argument;
  double (*apply)(double);
};

constexpr RealFunction real_functions[] = {
    {"sin", dimension::angle, sine_of_degrees},
    {"cos", dimension::angle, [](double x) { return sine_of_degrees(90 - x); }},
    {"tan", dimension::angle, [](double x) { return sine_of_degrees(x) / sine_of_degrees(90 - x); }},
    {"asin", dimension::none, [](double x) { return std::asin(x) / radians_per_degree; }},
    {"acos", dimension::none, [](double x) { return std::acos(x) / radians_per_degree; }},
    {"atan", dimension::none, [](double x) { return std::atan(x) / radians_per_degree; }},
    {"ln", dimension::none, [](double x) { return std::log(x); }},
    {"log10", dimension::none, [](double x) { return std::log10(x); }},
    {"round", dimension::none, [](double x) { return std::round(x); }},
    {"floor", dimension::none, [](double x) { return std::floor(x); }},
    {"ceil", dimension::none, [](double x) { return std::ceil(x); }}};

/// Recursive descent. Each method reads one level of precedence and leaves `rest_` at the next token.
class Evaluator {
 public:
  Evaluator(std::string_view text, Scope& scope) : rest_(trim(text)), scope_(scope) {}

  Quantity whole() {
    Quantity result = sum();
    if (!rest_.empty()) unexpected();
    if (std::isnan(result.value.real()) || std::isnan(result.value.imag())) {
      throw ExpressionError("the result is not a number");
    }
    const auto& [metre, second, volt, ampere, degree] = result.dimension;
    if (!std::isfinite(metre + second + volt + ampere + degree))
      throw ExpressionError("the exponent is infinite");
    // A negative zero would pick the other branch of a later square root.
    result.value += Number(0, 0);
    return result;
  }

 private:
  void skip(std::size_t size) { rest_ = trim(rest_.substr(size)); }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    skip(token.size());
    return true;
  }

  static std::string_view leading_name(std::string_view text) {
    if (text.empty() || !is_letter(text[0])) return {};
    const auto end = std::ranges::find_if(text, [](char c) { return !is_letter(c) && !is_digit(c); });
    return text.substr(0, end - text.begin());
  }

  [[noreturn]] void unexpected() const {
    if (rest_.empty()) throw ExpressionError("a number is missing at the end");
    if (rest_[0] == ',') {
      throw ExpressionError("it holds a comma", "Write decimals with a point, and a list in [brackets]");
    }
    const bool value = is_digit(rest_[0]) || is_letter(rest_[0]) || rest_[0] == '(';
    throw ExpressionError("unexpected " + in_quotes(rest_),
                          value ? "Is a comma or an operator missing?" : "");
  }

  static double real(const Number& value) {
    if (value.imag() != 0) throw ExpressionError("a real number is needed, not a complex one");
    return value.real();
  }

  /// Gives a bare number the dimension of the other.
  void match(Quantity& a, Quantity& b) const {
    if (a.dimension == b.dimension) return;
    if (!a.bare() && !b.bare()) {
      throw ExpressionError(describe(a.dimension) + " is combined with " + describe(b.dimension));
    }
    const Dimension shared = a.bare() ? b.dimension : a.dimension;
    a = {scope_.convert(a, shared), shared};
    b = {scope_.convert(b, shared), shared};
  }

  Quantity sum() {
    Quantity left = product();
    while (true) {
      const bool plus = take("+");
      if (!plus && !take("-")) return left;
      Quantity right = product();
      match(left, right);
      left.value += plus ? right.value : -right.value;
      left.factors_of_pi = std::max(left.factors_of_pi, right.factors_of_pi);
    }
  }

  Quantity product() {
    Quantity left = signed_power();
    while (true) {
      const bool times = take("*");
      if (!times && !take("/")) return left;
      const Quantity right = signed_power();
      if (times) {
        left.value = right.value.imag() == 0 ? left.value * right.value.real() : left.value * right.value;
      } else {
        if (right.value == 0.0) throw ExpressionError("it divides by zero");
        left.value = right.value.imag() == 0 ? left.value / right.value.real() : left.value / right.value;
      }
      left.dimension = left.dimension.times(right.dimension, times ? 1 : -1);
      // Parameters that square each other would overflow the count.
      left.factors_of_pi = std::clamp(left.factors_of_pi + (times ? 1 : -1) * right.factors_of_pi, -9, 9);
    }
  }

  Quantity signed_power() {
    if (++depth_ > limits::nesting) {
      throw ExpressionError("it is nested deeper than the limit of " + std::to_string(limits::nesting));
    }
    Quantity result;
    if (take("-")) {
      result = signed_power();
      result.value = Number(0, 0) - result.value;
    } else if (take("+")) {
      result = signed_power();
    } else {
      result = with_units(primary());
      if (take("^") || take("**")) result = raised(result, real(scope_.convert(signed_power(), {})));
    }
    --depth_;
    return result;
  }

  static Quantity raised(const Quantity& base, double power) {
    const Dimension dimension = dimension::none.times(base.dimension, power);
    if (!std::isfinite(power)) throw ExpressionError("the exponent is infinite");
    if (base.value.imag() != 0) {
      if (!std::isfinite(std::abs(base.value))) throw ExpressionError("the result is not a number");
      return {std::pow(base.value, power), dimension};
    }
    if (base.value.real() < 0 && power != std::round(power)) {
      throw ExpressionError("it takes a root of a negative number");
    }
    return {std::pow(base.value.real(), power), dimension};
  }

  double literal() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) throw ExpressionError("a number is out of range");
    if (error != std::errc()) unexpected();
    skip(end - rest_.data());
    return value;
  }

  Quantity primary() {
    if (take("(")) {
      const Quantity inside = sum();
      close_bracket();
      return inside;
    }
    if (take(".inf") || take(".Inf") || take(".INF")) return {infinity};
    if (const std::string_view name = leading_name(rest_); !name.empty()) {
      skip(name.size());
      return !scope_.has_parameter(name) && take("(") ? call(name) : named(name);
    }
    if (rest_.empty() || (!is_digit(rest_[0]) && rest_[0] != '.')) unexpected();
    const double value = literal();
    const std::string_view suffix = leading_name(rest_);
    if (suffix == "i") {
      throw ExpressionError("the imaginary unit is j",
                            "The time factor is exp(+jwt), so loss has a negative imaginary part: 4-0.4j");
    }
    if (suffix != "j" && suffix != "J") return {value};
    skip(1);
    return {Number(0, value)};
  }

  void close_bracket() {
    if (take(")")) return;
    if (!rest_.empty()) unexpected();
    throw ExpressionError("a ')' is missing",
                          "Inside [ ] or { }, put an expression that holds a comma in quotes");
  }

  /// Reads any units that follow, as in "5.8e7 S/m" or "2 mm^2".
  Quantity with_units(Quantity quantity) {
    for (bool first = true;; first = false) {
      const bool per = !first && rest_.starts_with('/');
      const std::string_view after = per ? trim(rest_.substr(1)) : rest_;
      const std::string_view symbol = leading_name(after);
      if (symbol.empty()) return quantity;
      const std::optional<Unit> unit = find_unit(symbol);
      if (per && (!unit || scope_.has_parameter(symbol))) return quantity;
      if (!unit) {
        throw ExpressionError("unknown unit " + in_quotes(symbol),
                              scope_.has_parameter(symbol) ? "Write * to multiply" : suggest_unit(symbol));
      }
      if (first && !quantity.bare()) throw ExpressionError("a value with a unit is given another");
      rest_ = trim(after.substr(symbol.size()));
      const double power = (take("^") ? literal() : 1) * (per ? -1 : 1);
      if (!std::isfinite(power)) throw ExpressionError("the exponent is infinite");
      const Number value = quantity.value;
      quantity.value = power == 1 ? Number(unit->to_si(value.real()), unit->to_si(value.imag()))
                                  : value * std::pow(unit->to_si(1), power);
      quantity.dimension = quantity.dimension.times(unit->dimension, power);
      quantity.factors_of_pi = 0;
    }
  }

  Quantity named(std::string_view name) {
    if (scope_.has_parameter(name)) return scope_.parameter(name);
    if (name == "pi") return {.value = std::numbers::pi, .factors_of_pi = 1};
    if (name == "inf") return {infinity};
    if (name == "j") return {Number(0, 1)};
    if (name == "c0") return {speed_of_light, {.metre = 1, .second = -1}};
    if (name.starts_with("\u2212") || name.starts_with("\u2013")) {
      throw ExpressionError("it holds a typographic minus sign", "Type a plain -");
    }
    const std::vector<std::string_view> names = scope_.parameter_names();
    throw ExpressionError(in_quotes(name) + " is neither a number nor a parameter", suggest(name, names));
  }

  Quantity call(std::string_view name) {
    std::vector<Quantity> arguments{sum()};
    while (take(",")) arguments.push_back(sum());
    close_bracket();
    const bool binary = name == "min" || name == "max" || name == "atan2";
    if (arguments.size() != (binary ? 2 : 1)) {
      throw ExpressionError(in_quotes(name) + (binary ? " takes two arguments" : " takes one argument"));
    }
    return binary ? call_binary(name, arguments[0], arguments[1]) : call_unary(name, arguments[0]);
  }

  Quantity call_binary(std::string_view name, Quantity a, Quantity b) const {
    match(a, b);
    if (name == "atan2") return {std::atan2(real(a.value), real(b.value)) / radians_per_degree};
    return (real(a.value) < real(b.value)) == (name == "min") ? a : b;
  }

  Quantity call_unary(std::string_view name, const Quantity& argument) const {
    if (name == "sqrt") return raised(argument, 0.5);
    if (name == "abs") return {std::abs(argument.value), argument.dimension};
    if (name == "exp") return {std::exp(scope_.convert(argument, {}))};
    std::vector<std::string_view> known{"sqrt", "abs", "exp", "min", "max", "atan2"};
    for (const RealFunction& function : real_functions) {
      if (function.name == name) return {function.apply(real(scope_.convert(argument, function.argument)))};
      known.push_back(function.name);
    }
    throw ExpressionError("unknown function " + in_quotes(name), suggest(name, known));
  }

  std::string_view rest_;
  Scope& scope_;
  int depth_ = 0;
};

}  // namespace

Number Scope::convert(const Quantity& quantity, const Dimension& wanted) const {
  if (quantity.dimension == wanted) return quantity.value;
  if (!quantity.bare()) {
    throw ExpressionError("it is " + describe(quantity.dimension) + ", where " + describe(wanted) +
                          " is needed");
  }
  if (wanted == dimension::angle && quantity.factors_of_pi > 0) {
    throw ExpressionError("the angle is a multiple of pi, and a bare angle is in degrees",
                          "Write 90 or (pi/2) rad for a right angle");
  }
  if (wanted == dimension::length) {
    return {length_unit.to_si(quantity.value.real()), length_unit.to_si(quantity.value.imag())};
  }
  const bool power_of_length = wanted == Dimension{.metre = wanted.metre};
  return power_of_length ? quantity.value * std::pow(length_unit.to_si(1), wanted.metre) : quantity.value;
}

Quantity evaluate(std::string_view text, Scope& scope) {
  const std::string plain = printable(text);
  return Evaluator(plain, scope).whole();
}

bool is_parameter_name(std::string_view name) {
  return !name.empty() && is_letter(name[0]) && name != "pi" && name != "inf" && name != "j" &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c); });
}

}  // namespace oth::deck
