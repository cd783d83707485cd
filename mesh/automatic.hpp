#pragma once

#include "deck/description.hpp"
#include "mesh/messages.hpp"
#include "mesh/parts.hpp"

namespace oth::model {

/// Gives lines to every axis that the deck gives none, and returns the parts that it has found for that, if
/// there is such an axis. Throws DeckError if an axis has no extent to be found, or would need more cells
/// than the limits allow.
std::optional<Parts> mesh_automatic_axes(deck::Description& deck, Messages& messages);

}  // namespace oth::model
