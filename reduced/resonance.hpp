#pragma once

#include "operators/layered_inverse.hpp"
#include "reduced/structure.hpp"

// Walls or metal layers may close a cavity, at whose modes the background has no inverse.

namespace oth {

/// Whether the sides do not absorb.
bool may_resonate(const Grid& grid);

/// Collective. Whether G is so large on the structure that it would leave too few digits.
bool resonates(const Structure& structure, const ModalBasis& basis);

/// For the reduced solve, which then finds the field of a model with this much loss everywhere. One or two
/// more passes on the true residual take the loss out again.
Layers barely_damped(const Layers& layers);
/// For a preconditioner of the whole system.
Layers damped(const Layers& layers);

}  // namespace oth
