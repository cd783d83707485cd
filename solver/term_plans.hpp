#pragma once

#include "solver/costs.hpp"
#include "solver/dense_block.hpp"
#include "solver/local_term.hpp"
#include "solver/slab_term.hpp"
#include "solver/sweep_memory.hpp"

// What each term of the reduced system's preconditioner costs. These calls are collective.

namespace oth {

TermPlan local_plan(const Structure& structure, const Costs& costs, const LocalForm& form);

/// Empty if the form picks no edge.
std::optional<TermPlan> dense_plan(const Structure& structure, const Costs& costs, const BlockForm& form);
/// A bound from below on its set-up, which needs no list of its edges.
double least_dense_seconds(const Costs& costs, double order);

/// For the edges within these nodes, with so many cells of padding across the axis along which they are
/// thinnest.
SlabForm slab_form(const Structure& structure, const Box& nodes, int thin_padding);
/// For `block` vectors at once. If `memory` holds a slab's factors when it is built, it takes their place.
TermPlan slab_plan(const Structure& structure, const Costs& costs, const SlabForm& form, int block,
                   SweepMemory& memory);

}  // namespace oth
