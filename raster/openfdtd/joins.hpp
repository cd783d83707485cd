#pragma once

#include "raster/scene.hpp"

namespace oth::model {

/// For OpenFDTD's rules. Warns of metal bodies that are apart as drawn, and share a node of the mesh.
void check_joined_metal(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                        Messages& messages);

}  // namespace oth::model
