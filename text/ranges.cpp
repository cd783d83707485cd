#include "text/ranges.hpp"

#include <algorithm>
#include <cmath>

namespace oth::deck {
namespace {

constexpr double frequency_rounding = 1e-13;

bool same_frequency(double a, double b) { return std::abs(a - b) <= frequency_rounding * std::abs(a); }

}  // namespace

std::vector<double> evenly_spaced(double from, double to, int points) {
  std::vector<double> values{from};
  for (int i = 1; i + 1 < points; ++i) values.push_back(from + (to - from) * i / (points - 1));
  if (points > 1) values.push_back(to);
  return values;
}

std::vector<double> sorted_frequencies(std::vector<double> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end(), same_frequency), values.end());
  return values;
}

std::vector<double> aligned_frequencies(std::vector<double> values, const std::vector<double>& sweep) {
  for (double& value : values) {
    const auto match = std::ranges::lower_bound(sweep, value * (1 - frequency_rounding));
    if (match != sweep.end() && same_frequency(value, *match)) value = *match;
  }
  return sorted_frequencies(std::move(values));
}

}  // namespace oth::deck
