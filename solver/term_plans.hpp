#pragma once

#include "reduced/dense_block.hpp"
#include "reduced/local_term.hpp"
#include "reduced/slab_term.hpp"
#include "solver/costs.hpp"
#include "solver/sweep_memory.hpp"

// What each term of the reduced system's preconditioner costs. These calls are collective.

namespace oth {

TermPlan local_plan(const Structure& structure, const Costs& costs, const LocalForm& form);

/// Empty if there are no rows. For `lu`, see DenseBlock.
std::optional<TermPlan> dense_plan(const Structure& structure, const Costs& costs,
                                   const std::shared_ptr<const BlockRows>& members, bool lu = false);
/// A bound from below on its set-up, which needs no list of its edges.
double least_dense_seconds(const Costs& costs, double order);

/// How well a slab's factors would hold the charges in single precision.
struct SinglePrecision {
  /// But for the faces that metal cuts.
  bool suits_cells;
  /// Up to 1 it costs few iterations. It grows as the root of the largest 1/mu, over k h.
  double strain;
};
SinglePrecision single_precision_in(const Structure& structure, const Box& nodes);

/// For the edges within these nodes, with so many cells of padding across the axis along which they are
/// thinnest.
SlabForm slab_form(const Structure& structure, const Box& nodes, int thin_padding);
/// For `block` vectors at once. If `memory` holds a slab's factors when it is built, it takes their place.
TermPlan slab_plan(const Structure& structure, const Costs& costs, const SlabForm& form, int block,
                   SweepMemory& memory);

}  // namespace oth
