#pragma once

#include <filesystem>
#include <string>

#include "deck/description.hpp"

// The deck as it was solved, which a run leaves beside its results.
namespace oth {

/// "deck.yaml", and from 1 on the names to take when the folder has a file of the user's by that name.
std::string deck_copy_name(int number);

std::string deck_copy_text(const deck::Description& description);

/// The files of a folder that have such names, or had them before they were set aside.
std::vector<std::filesystem::path> deck_copies_in(const std::filesystem::path& folder);

/// Whether a deck began as the copy in this folder. It may have been edited.
bool is_deck_copy(const std::filesystem::path& deck, const std::filesystem::path& folder);

/// For a copy without a checksum: whether it is as the program writes decks, and agrees with the journal
/// beside it if there is one.
bool looks_unedited(const std::filesystem::path& copy);

/// -solver leaves patterns and near fields to -post.
deck::Description without_field_outputs(deck::Description description, bool keeps_patterns = false);

}  // namespace oth
