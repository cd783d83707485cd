#pragma once

#include <complex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "text/units.hpp"

namespace oth::deck {

/// A bare number, or a value in SI units and degrees.
struct Quantity {
  std::complex<double> value;
  Dimension dimension;
  /// How many times pi is a factor. A bare angle with that factor was meant in radians.
  int factors_of_pi = 0;

  bool bare() const { return dimension == dimension::none; }
};

/// The caller knows where the expression was written, and makes a DeckError of this.
class ExpressionError : public std::runtime_error {
 public:
  explicit ExpressionError(const std::string& cause, std::string remedy = {})
      : std::runtime_error(cause), remedy_(std::move(remedy)) {}
  const std::string& remedy() const { return remedy_; }

 private:
  std::string remedy_;
};

/// What an expression may refer to. By itself it has no parameters, and lengths in metres.
class Scope {
 public:
  virtual ~Scope() = default;

  virtual bool has_parameter(std::string_view /*name*/) const { return false; }
  virtual Quantity parameter(std::string_view /*name*/) { return {}; }
  virtual std::vector<std::string_view> parameter_names() const { return {}; }

  /// The value in SI units. A bare length is in `length_unit`, and any other bare number is SI already.
  /// Throws ExpressionError if the quantity has another dimension, or is a bare angle in radians.
  std::complex<double> convert(const Quantity& quantity, const Dimension& wanted) const;

  Unit length_unit{dimension::length};
};

/// Evaluates text such as "length/2 + 35 um" or "41.5-19.4j", or throws ExpressionError. The result may be
/// infinite, but is never NaN.
Quantity evaluate(std::string_view text, Scope& scope);

/// Whether a parameter may be called this.
bool is_parameter_name(std::string_view name);

}  // namespace oth::deck
