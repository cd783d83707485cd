#pragma once

#include <optional>

#include "raster/elements.hpp"

namespace oth::model {

/// Why the power that the PML takes at this frequency cannot be right, if there is a reason.
std::optional<std::string> doubt_of_pml(const deck::Description& deck, const Mesh& mesh, double hz);

/// Warns of what is likely to make a result wrong: slivers, coarse cells, mistaken units, lost detail and a
/// poor PML. Throws DeckError for a wave port that faces away from another, and for a field plane or line
/// that lies outside the mesh.
void check_model(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                 const Elements& elements, Messages& messages);

/// About cells that are too coarse for a frequency beyond the deck's band.
std::vector<std::string> resolution_warnings(const deck::Description& deck, const Scene& scene,
                                             const Mesh& mesh, double hz);

}  // namespace oth::model
