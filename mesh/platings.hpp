#pragma once

#include "mesh/parts.hpp"

namespace oth::model {

/// Gives each plating the material of the metal that it lies on or wraps, so that the two go on the mesh as
/// one conductor. A flat one is taken out. What they are made of is read from the parts as they were drawn.
///
/// Returns the body of each plating, with that of the metal under it.
std::vector<std::array<int, 2>> fold_platings(const deck::Description& deck, std::vector<Part>& parts);

/// By part: whether it is metal, and may touch another kind of metal.
std::vector<bool> may_meet_other_metal(const deck::Description& deck, const std::vector<Part>& parts);

}  // namespace oth::model
