#pragma once

#include "solver/costs.hpp"
#include "solver/reduced.hpp"

namespace oth {

struct ReducedForm {
  ReducedTerms terms;
  /// Whether it takes the structure against the `damped` layers.
  bool damped = false;
  /// Without its `build`.
  Candidate candidate;
};

/// The forms of the reduced solve that could suit a structure, the most promising first.
std::vector<ReducedForm> reduced_forms(const Structure& structure, const Costs& costs, Method method);

/// The most that a form without a dense block can need: bodies fill the grid.
double most_reduced_bytes(const Costs& costs, Method method);

/// Whether the sides do not absorb. Walls or metal layers may then close a cavity, at whose modes the
/// background has no inverse.
bool may_resonate(const Grid& grid);
/// The background with enough loss that it cannot.
Layers damped(const Layers& layers);
inline constexpr const char* damping_reason = "the closed background may resonate, so it is given some loss";

}  // namespace oth
