#pragma once

#include "model/elements.hpp"

namespace oth::model {

/// Warns of what is likely to make a result wrong: slivers, coarse cells, mistaken units, lost detail, a poor
/// PML, and wave ports that face the wrong way. Throws DeckError for a field plane or line that lies outside
/// the mesh.
void check_model(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                 const Elements& elements, Messages& messages);

}  // namespace oth::model
