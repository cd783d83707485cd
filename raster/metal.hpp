#pragma once

#include "raster/raster.hpp"

namespace oth::model {

/// Collective. Puts the metal on a raster that has its dielectrics, on through the PML where it reaches that,
/// and marks the bodies that show in `seen`. Throws DeckError if the mesh would join or break conductors.
void place_metal(Raster& raster, const deck::Description& deck, const Mesh& mesh, const Scene& scene,
                 const Elements& elements, std::vector<char>& seen, const Messages& messages);

}  // namespace oth::model
