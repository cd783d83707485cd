#pragma once

#include "mesh/messages.hpp"
#include "mesh/survey.hpp"

namespace oth::model::automatic {

/// The box to be meshed: what the deck gives of it, else the model, with a margin on absorbing faces.
/// Warns of a wall that it may have put where the user did not mean it.
Bounds choose_region(const Survey& survey, Messages& messages);

}  // namespace oth::model::automatic
