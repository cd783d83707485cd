#pragma once

#include <vector>

namespace oth::deck {

/// `points` values with both ends exact. One point is `from`.
std::vector<double> evenly_spaced(double from, double to, int points);

/// Rising, with values that differ by rounding alone kept once.
std::vector<double> sorted_frequencies(std::vector<double> values);

/// The same, with each value moved onto the one of the rising `sweep` that it equals but for rounding, so
/// that no frequency is solved twice.
std::vector<double> aligned_frequencies(std::vector<double> values, const std::vector<double>& sweep);

}  // namespace oth::deck
