#pragma once

#include "metal/part.hpp"
#include "raster/scene.hpp"

namespace oth::model {

/// The planes of nodes nearest to the two faces of a body. A foil under a quarter of a cell thick gets one.
std::array<int, 2> planes_of(const Bounds& bounds, int axis, const Mesh& mesh);

/// A piece of metal or a cutter, as the map of the metal takes it.
metal::Part metal_part(const Piece& piece, const deck::Description& deck, const Scene& scene,
                       const Mesh& mesh);

}  // namespace oth::model
