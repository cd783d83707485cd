#include "app/folder_claim.hpp"

#include "app/deck_copy.hpp"
#include "app/folder_lock.hpp"
#include "app/saved_solves.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

/// False if either is missing.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code missing;
  return equivalent(a, b, missing);
}

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

FolderClaim::FolderClaim(const std::filesystem::path& folder, const deck::Description& description,
                         const Options& options, Console& console)
    : description_(description),
      options_(options),
      console_(console),
      files_(folder, [&console](const std::string& text) { console.notice(text); }),
      unrecorded_(find_unrecorded_run(files_, deck_name())) {}

std::string FolderClaim::deck_name() const { return std::filesystem::path(description_.where.file).stem(); }

bool FolderClaim::is_input(const std::string& name) const {
  const auto path = files_.folder() / name;
  const auto is_it = [&](const std::string& input) { return same_file(path, input); };
  // A table of indices is never a file that the program wrote, and so is safe in any case.
  return std::ranges::any_of(options_.decks, is_it) ||
         std::ranges::any_of(description_.bodies, [&](const deck::Body& body) {
           return std::ranges::any_of(body.files(), is_it);
         });
}

std::filesystem::path FolderClaim::other_deck() const {
  const std::string& recorded = files_.owner().deck.empty() ? unrecorded_.deck : files_.owner().deck;
  const auto earlier = files_.folder() / recorded;
  std::error_code unknown;
  // A deck that is gone has been moved or renamed, for all we know.
  if (!is_regular_file(earlier, unknown) || same_file(earlier, description_.where.file) ||
      is_deck_copy(earlier, files_.folder()) || is_deck_copy(description_.where.file, files_.folder())) {
    return {};
  }
  return proximate(earlier);
}

void FolderClaim::require_own_folder() const {
  const bool chosen_by_name = options_.folder.empty() || options_.decks.size() > 1;
  if (const auto other = other_deck(); chosen_by_name && !other.empty() && other.stem() == deck_name()) {
    throw UsageError(
        fmt::format("the folder {} has the results of another deck, {}. Name a folder with -dir, or move "
                    "that one away",
                    files_.folder().string(), other.string()));
  }
}

bool FolderClaim::is_free(const std::string& name) const {
  const OwnFiles::State state = files_.state(name);
  return state == OwnFiles::State::absent ||
         ((state == OwnFiles::State::own || unrecorded_.files.contains(name)) && !is_input(name));
}

void FolderClaim::require_free(const std::vector<std::string>& names) const {
  const auto record = files_.folder() / OwnFiles::record_name;
  if (holds_data(record) && !OwnFiles::is_record(record)) refuse_to_replace(record, "oth_cuda did not write");
  for (const std::string& name : names) {
    if (is_free(name)) continue;
    refuse_to_replace(files_.folder() / name, is_input(name) ? "is one of its inputs"
                                              : files_.state(name) == OwnFiles::State::changed
                                                  ? "was changed after oth_cuda wrote it"
                                                  : "oth_cuda did not write");
  }
}

void FolderClaim::take(const std::string& model) {
  if (const auto other = other_deck(); !other.empty()) {
    console_.warn(fmt::format("this run replaces the results of another deck, {}, in the folder {}",
                              other.string(), files_.folder().string()));
  }
  OwnFiles::Owner owner = files_.owner();
  owner.model = model;
  if (!is_deck_copy(description_.where.file, files_.folder()))
    owner.deck = deck_seen_from(files_.folder(), description_.where.file);
  files_.set_owner(std::move(owner));
  add_cases(std::exchange(unrecorded_.cases, {}));
}

void FolderClaim::clear_file(const std::string& name) {
  if (is_input(name)) return;
  if (unrecorded_.files.erase(name) == 0 || files_.state(name) != OwnFiles::State::unrecorded) {
    files_.remove(name);
  } else {
    files_.set_aside(name);
  }
}

void FolderClaim::clear(const std::set<std::string>& kept) {
  std::vector<std::string> names = files_.recorded_names();
  std::vector<std::string> moved;
  for (const std::string& name : unrecorded_.files) {
    if (!kept.contains(name) && !is_input(name)) moved.push_back(name);
  }
  names.insert(names.end(), moved.begin(), moved.end());
  // First, as it vouches for the others.
  std::ranges::partition(names, [](const std::string& name) { return name == "results.json"; });
  for (const std::string& name : names) {
    if (!kept.contains(name)) clear_file(name);
  }
  if (moved.empty()) return;
  console_.notice(
      fmt::format("no record tells whether these earlier results were changed, so they are moved into {}: {}",
                  (files_.folder() / OwnFiles::aside_name).string(), joined(moved, ", ")));
}

void FolderClaim::add_cases(const std::vector<std::string>& names) {
  if (names.empty()) return;
  OwnFiles::Owner owner = files_.owner();
  std::set<std::string> cases(names.begin(), names.end());
  cases.insert(owner.cases.begin(), owner.cases.end());
  owner.cases.assign(cases.begin(), cases.end());
  files_.set_owner(std::move(owner));
}

void FolderClaim::clear_cases(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto folder = files_.folder() / name;
    if (!is_directory(folder)) continue;
    const FolderLock lock(folder);
    FolderClaim(folder, description_, options_, console_).clear();
  }
}

void FolderClaim::vacate() {
  clear();
  name_leftovers({});
  SavedSolves::discard_progress(files_.folder());
  const auto record = files_.folder() / OwnFiles::record_name;
  if (files_.recorded_names().empty() && OwnFiles::is_record(record)) remove(record);
}

void FolderClaim::drop_cases(const std::vector<std::string>& kept) {
  OwnFiles::Owner owner = files_.owner();
  std::vector<std::string> dropped;
  for (const std::string& name : owner.cases) {
    const auto folder = files_.folder() / name;
    if (lists(kept, name) || !is_directory(folder)) continue;
    {
      const FolderLock lock(folder);
      FolderClaim(folder, description_, options_, console_).vacate();
    }
    if (is_empty(folder)) remove(folder);
    dropped.push_back(name);
  }
  owner.cases = kept;
  files_.set_owner(std::move(owner));
  if (dropped.empty()) return;
  console_.notice(fmt::format("the results of these cases of an earlier study are cleared from {}: {}",
                              files_.folder().string(), joined(dropped, ", ")));
}

void FolderClaim::name_leftovers(const std::vector<std::string>& written) const {
  std::set<std::filesystem::path> leftovers;
  for (const auto& entry : std::filesystem::directory_iterator(files_.folder())) {
    const std::string name = entry.path().filename();
    if (is_result_name(name, deck_name()) && !lists(written, name)) leftovers.insert(entry.path());
  }
  for (const std::filesystem::path& path : leftovers) {
    console_.notice(path.string() + " was there before, and is not a result of this run");
  }
}

}  // namespace oth
