#include "materials/index_formulas.hpp"

#include <cmath>

namespace oth::deck {
namespace {

/// A term that is left out has a zero factor, and its other coefficients may put a pole anywhere.
double term_over(double numerator, double denominator) {
  return numerator == 0 ? 0 : numerator / denominator;
}

/// The formulas as the database's "Dispersion formulas" gives them, with its numbers for the coefficients.
class FormulaTerms {
 public:
  FormulaTerms(const std::vector<double>& coefficients, double wavelength)
      : coefficients_(coefficients), wavelength_(wavelength), square_(wavelength * wavelength) {}

  double sellmeier(bool squared_poles) const {
    return std::sqrt(1 + c(1) + pairs_from(2, [&](double strength, double pole) {
                       return strength * square_ / (square_ - (squared_poles ? pole * pole : pole));
                     }));
  }
  double power_series() const { return c(1) + powers_from(2); }
  double poles_and_powers() const {
    const auto pole = [&](int i) {
      return term_over(c(i) * std::pow(wavelength_, c(i + 1)), square_ - std::pow(c(i + 2), c(i + 3)));
    };
    return std::sqrt(c(1) + pole(2) + pole(6) + powers_from(10));
  }
  double gas() const {
    return 1 + c(1) +
           pairs_from(2, [&](double strength, double pole) { return strength / (pole - 1 / square_); });
  }
  double herzberger() const {
    const double l = 1 / (square_ - 0.028);
    return c(1) + l * (c(2) + l * c(3)) + square_ * (c(4) + square_ * (c(5) + square_ * c(6)));
  }
  double retro() const {
    const double ratio = c(1) + term_over(c(2) * square_, square_ - c(3)) + c(4) * square_;
    return std::sqrt((1 + 2 * ratio) / (1 - ratio));
  }
  double exotic() const {
    const double shifted = wavelength_ - c(5);
    return std::sqrt(c(1) + term_over(c(2), square_ - c(3)) +
                     term_over(c(4) * shifted, shifted * shifted + c(6)));
  }

 private:
  double c(int i) const { return i <= std::ssize(coefficients_) ? coefficients_[i - 1] : 0; }

  template <class Term>
  double pairs_from(int first, const Term& term) const {
    double sum = 0;
    for (int i = first; i <= std::ssize(coefficients_); i += 2) sum += c(i) == 0 ? 0 : term(c(i), c(i + 1));
    return sum;
  }
  double powers_from(int first) const {
    return pairs_from(first,
                      [&](double factor, double power) { return factor * std::pow(wavelength_, power); });
  }

  const std::vector<double>& coefficients_;
  double wavelength_;
  double square_;
};

/// Adds points between two that the curve has, halving no more than `depth` times.
void refine_curve(const IndexFormula& formula, double from, double to, int depth, IndexCurve& curve) {
  const double middle = (from + to) / 2, n = formula.index(middle);
  if (depth == 0 || std::isfinite(n) + std::isfinite(curve[from]) + std::isfinite(curve[to]) == 0) return;
  // Half, since the error need not peak in the middle.
  if (std::abs(n - (curve[from] + curve[to]) / 2) < IndexFormula::sampling_error / 2) return;
  curve[middle] = n;
  refine_curve(formula, from, middle, depth - 1, curve);
  refine_curve(formula, middle, to, depth - 1, curve);
}

}  // namespace

double IndexFormula::index(double wavelength) const {
  const FormulaTerms terms(coefficients, wavelength);
  switch (number) {
    case 1:
    case 2:
      return terms.sellmeier(number == 1);
    case 3:
      return std::sqrt(terms.power_series());
    case 4:
      return terms.poles_and_powers();
    case 5:
      return terms.power_series();
    case 6:
      return terms.gas();
    case 7:
      return terms.herzberger();
    case 8:
      return terms.retro();
    default:
      return terms.exotic();
  }
}

IndexCurve IndexFormula::sampled(const std::array<double, 2>& range) const {
  // At most 65,536 steps, which a saved deck can hold.
  constexpr int first_steps = 64, halvings = 10;
  IndexCurve curve{{range[0], index(range[0])}};
  double from = range[0];
  for (int step = 1; step <= first_steps; ++step) {
    const double to =
        step == first_steps ? range[1] : range[0] * std::pow(range[1] / range[0], 1.0 * step / first_steps);
    curve[to] = index(to);
    refine_curve(*this, from, to, halvings, curve);
    from = to;
  }
  return curve;
}

}  // namespace oth::deck
