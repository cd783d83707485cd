#pragma once

#include "results/run_results.hpp"

namespace oth {

/// One real number of one frequency's results, as tables and plots show it.
struct Quantity {
  /// What it is compared with: those of one group share a unit and a plot.
  std::string group;
  /// Unique at its frequency, such as "S21" or "R feed".
  std::string name;
  /// Empty for a ratio.
  std::string unit;
  double value = 0;

  std::string label() const { return unit.empty() ? name : name + " (" + unit + ")"; }
};

std::vector<Quantity> quantities_of(const FrequencyResults& frequency, const deck::Description& description);

/// A frequency, with its vacuum wavelength if it is light.
std::string spectral_text(double hz);

bool has_near_fields(const SolveResults& solve);

/// A quantity over the rows of a table. Where a row lacks it, it is not a number.
struct Series {
  Quantity quantity;
  std::vector<double> values;
};

/// In the order of first appearance.
std::vector<Series> as_series(const std::vector<std::vector<Quantity>>& rows);

}  // namespace oth
