#pragma once

#include "raster/elements.hpp"
#include "wires/network.hpp"

namespace oth::model::wires {

/// The scene's thin wires and the gaps on them, less what lies in metal, in segments about a cell long.
/// Throws DeckError for a port or a load that is shorted.
Network lay_out(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Elements& elements,
                Messages& messages);

}  // namespace oth::model::wires
