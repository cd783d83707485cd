#pragma once

#include "session/mesh_error.hpp"

namespace oth {

/// The error of the lines' impedances, from their modes on cells of half the width. That needs no field, and
/// is surer than a coarser mesh, where a slot may have one cell. It looks at `hz` and at the ends of what is
/// `solved`. `unmeshed` is the deck that the model was made from. Throws DeckError if those cells are
/// refused.
MeshError line_error(const deck::Description& unmeshed, const Model& model,
                     const std::vector<FrequencyResults>& solved, double hz);

}  // namespace oth
