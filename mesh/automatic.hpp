#pragma once

#include "deck/description.hpp"
#include "mesh/messages.hpp"

namespace oth::model {

/// Gives lines to every axis that the deck gives none, and returns the deck. Throws DeckError if an axis has
/// no extent to be found, or would need more cells than the limits allow.
deck::Description& mesh_automatic_axes(deck::Description& deck, Messages& messages);

}  // namespace oth::model
