#pragma once

#include "raster/elements.hpp"

namespace oth::model {

/// Sheets, foils and wires on edges take the nodes of a pec wall that is under half a cell away. Throws
/// DeckError if that closes a gap.
void require_gaps_to_walls(const std::vector<metal::Part>& parts, const Elements& elements,
                           const deck::Description& deck, const Mesh& mesh, const Messages& messages);

}  // namespace oth::model
