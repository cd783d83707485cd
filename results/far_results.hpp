#pragma once

#include "results/solution.hpp"

namespace oth::analysis {

/// Adds what leaves the model: patterns, and the power balance and gains, the cross sections or the orders of
/// a periodic cell. `results` must hold the terminals.
void add_far_results(const Solution& solution, bool wants_patterns, SolveResults& results);

}  // namespace oth::analysis
