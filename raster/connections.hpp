#pragma once

#include "raster/raster.hpp"

namespace oth::model {

/// Collective. Warns of ports and loads that the meshed metal does not reach. Throws DeckError if a current
/// lies wholly in metal, or a port in the metal that shorts it.
void check_connections(const Raster& raster, const deck::Description& deck, const Scene& scene,
                       const Mesh& mesh, const Elements& elements, Messages& messages);

}  // namespace oth::model
