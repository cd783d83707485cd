#pragma once

#include "results/far_field.hpp"

namespace oth::analysis {

/// For a plane wave alone. Adds a fault if they fail the optical theorem.
void add_cross_sections(const Solution& solution, const FarField& far_field, SolveResults& results);

}  // namespace oth::analysis
