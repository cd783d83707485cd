#pragma once

#include <filesystem>
#include <string>

#include "deck/description.hpp"

// The deck as it was solved, which a run leaves beside its results.
namespace oth {

/// "deck.yaml", unless the folder has a file of the user's by that name.
std::string deck_copy_name(const std::filesystem::path& folder, const deck::Description& description);

void write_deck_copy(const std::filesystem::path& path, const deck::Description& description);

}  // namespace oth
