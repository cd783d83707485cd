#pragma once

#include "solver/costs.hpp"
#include "solver/reduced.hpp"

namespace oth {

struct PlannedForm {
  ReducedForm form;
  /// Without its `build`.
  Candidate candidate;
};

/// The forms of the reduced solve that could suit a structure. The first needs no slab and little memory.
/// Those that factor a term leave it in `memory` when they are built.
std::vector<PlannedForm> reduced_forms(const Structure& structure, const Costs& costs,
                                       const SolverOptions& options, SweepMemory& memory);

/// On the fullest rank.
double reduced_vector_bytes(const Structure& structure, const Costs& costs);

/// The most that a form without factors can need: bodies fill the grid.
double most_reduced_bytes(const Costs& costs, Method method);

}  // namespace oth
