#pragma once

#include "raster/raster.hpp"

namespace oth::model {

/// Collective. Hands each edge and face of a union of lossy bodies to the scene's `members` that are drawn
/// there, so that its loss is booked by their names. No permittivity or permeability changes.
void book_by_name(Raster& raster, const deck::Description& deck, const Scene& scene, const Mesh& mesh);

}  // namespace oth::model
