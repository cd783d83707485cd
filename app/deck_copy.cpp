#include "app/deck_copy.hpp"

#include <fstream>

#include "deck/deck.hpp"
#include "results/files/atomic_file.hpp"
#include "results/files/run_results.hpp"
#include "results/files/text.hpp"

namespace oth {
namespace {

constexpr std::string_view deck_mark = "# The deck as oth_cuda solved it.";

bool is_users_deck(const std::filesystem::path& path, const std::filesystem::path& input) {
  if (!exists(path)) return false;
  std::string line;
  std::getline(std::ifstream(path), line);
  std::error_code not_a_file;
  return !line.starts_with(deck_mark) || equivalent(path, input, not_a_file);
}

}  // namespace

std::string deck_copy_name(const std::filesystem::path& folder, const deck::Description& description) {
  std::string name = "deck.yaml";
  for (int tried = 0; is_users_deck(folder / name, description.where.file); ++tried) {
    name = tried == 0 ? "deck.solved.yaml" : fmt::format("deck.solved-{}.yaml", tried + 1);
  }
  return name;
}

void write_deck_copy(const std::filesystem::path& path, const deck::Description& description) {
  write_atomically(path, {deck_mark, fmt::format(" Format 1, version {}.\n", program_version()),
                          deck::to_yaml(description)});
}

}  // namespace oth
