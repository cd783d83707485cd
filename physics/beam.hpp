#pragma once

#include "physics/exterior.hpp"

namespace oth::model {

/// The currents in the outermost cell of the mesh that send the deck's beam in, and nothing out. By
/// reciprocity they also read the wave that leaves as that beam. Throws DeckError if it does not fit at this
/// frequency.
std::vector<EdgeCurrent> beam_currents(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                                       const Exterior& exterior, double hz);

}  // namespace oth::model
