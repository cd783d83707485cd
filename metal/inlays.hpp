#pragma once

#include <vector>

#include "metal/part.hpp"

namespace oth::model::metal {

/// Makes a solid of each opaque plate that is set edge-on in opaque solids of another metal. As a plate it
/// would have no rims there to carry the loss of its end. One that is under a cell thick must have them
/// against all of both its sides.
std::vector<Part> with_inlays_solid(std::vector<Part> parts, const Mesh& mesh);

}  // namespace oth::model::metal
