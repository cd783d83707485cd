#pragma once

#include "deck/description.hpp"

namespace oth::model {

/// For a deck with an automatic axis: gives each PEC wire that has no radius one that does not depend on the
/// cells, and notes it. A wire that finds no room, or cannot be a thin wire, keeps none.
void give_wires_radii(deck::Description& deck);

}  // namespace oth::model
