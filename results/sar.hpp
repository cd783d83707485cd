#pragma once

#include "results/solution.hpp"

// Both are collective.
namespace oth::analysis {

/// Also warns of an average that the tissue is too light for, or that its cells are too wide for.
void add_sar(const Solution& solution, SolveResults& results);

/// In W/kg, x fastest. Zero outside tissue.
std::vector<double> sar_at_nodes(const Solution& solution, const Box& nodes);

}  // namespace oth::analysis
