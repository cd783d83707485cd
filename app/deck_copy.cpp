#include "app/deck_copy.hpp"

#include "app/saved_solves.hpp"
#include "deck/deck.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

constexpr std::string_view deck_mark = "# The deck as oth_cuda solved it.";

}  // namespace

std::string deck_copy_name(int number) {
  if (number == 0) return "deck.yaml";
  return number == 1 ? "deck.solved.yaml" : fmt::format("deck.solved-{}.yaml", number);
}

std::string deck_copy_text(const deck::Description& description) {
  return fmt::format("{} Format 1, version {}.\n{}", deck_mark, program_version(),
                     deck::to_yaml(description));
}

std::vector<std::filesystem::path> deck_copies_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> copies;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
    const std::string name = entry.path().filename();
    if (name == deck_copy_name(0) || (name.starts_with("deck.solved") && name.ends_with(".yaml")) ||
        (name.starts_with("deck-") && folder.filename() == OwnFiles::aside_name)) {
      copies.push_back(entry.path());
    }
  }
  return copies;
}

bool is_deck_copy(const std::filesystem::path& deck, const std::filesystem::path& folder) {
  std::error_code missing;
  return equivalent(absolute(deck).parent_path(), folder, missing) &&
         first_bytes(deck, deck_mark.size()) == deck_mark;
}

bool looks_unedited(const std::filesystem::path& copy) {
  if (!is_deck_copy(copy, copy.parent_path())) return false;
  try {
    const std::string text = deck::read_deck_bytes(copy);
    const deck::Description description = deck::parse_deck(text, copy);
    if (text.substr(text.find('\n') + 1) != deck::to_yaml(description)) return false;
    const auto journal = Journal::format.read_origin(copy.parent_path() / journal_name);
    return !journal || journal->key == Journal::key_of(description) ||
           journal->key == Journal::key_of(without_field_outputs(description));
  } catch (const deck::DeckError&) {
    return false;
  }
}

deck::Description without_field_outputs(deck::Description description, bool keeps_patterns) {
  deck::Outputs& outputs = description.outputs;
  if (!keeps_patterns) {
    outputs.far_field.reset();
    outputs.far_direction.reset();
    outputs.cuts.clear();
  }
  outputs.lines.clear();
  outputs.planes.clear();
  outputs.volume = false;
  outputs.sar.reset();
  outputs.surface_currents.reset();
  return description;
}

}  // namespace oth
