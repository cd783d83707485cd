#include "app/batch.hpp"

#include <map>

#include "app/study.hpp"
#include "deck/deck.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

using Path = std::filesystem::path;

/// Decks of one name are told apart by their whole paths.
std::vector<std::string> distinct_names(const std::vector<std::string>& decks) {
  std::map<Path, int> stems;
  for (const Path deck : decks) ++stems[deck.stem()];
  std::vector<std::string> names;
  std::map<std::string, std::string> owners;
  for (const std::string& deck : decks) {
    const Path path = deck;
    std::string name =
        (stems[path.stem()] == 1 ? path.stem() : path.lexically_normal().relative_path()).string();
    std::ranges::replace(name, '/', '_');
    if (const auto [owner, is_new] = owners.emplace(name, deck); !is_new) {
      throw UsageError(fmt::format("the decks {} and {} would share an output folder", owner->second, deck));
    }
    names.push_back(name);
  }
  return names;
}

Path output_folder(const Options& options, const std::string& deck, const std::string& name) {
  const bool alone = options.decks.size() == 1;
  if (!options.folder.empty()) return alone ? Path(options.folder) : Path(options.folder) / name;
  // The results of a whole solve are not to be lost for a look at the modes.
  if (options.action == Options::Action::modes) return name + ".modes";
  return alone && deck::is_openthfd_path(deck) ? "." : name + ".results";
}

}  // namespace

ExitStatus run_batch(JobQueue& queue, const Options& options, Console& console) {
  const std::vector<std::string>& decks = options.decks;
  const std::vector<std::string> names = distinct_names(decks);
  OutcomeTable table;
  for (std::size_t i = 0; i < decks.size(); ++i) {
    if (table.status() == ExitStatus::stopped) {
      queue.drain();
      table.add_not_started(decks[i]);
      continue;
    }
    const auto ended = [&, i](const Outcome& outcome) { table.add(decks[i], outcome); };
    std::optional<Job> job = read_or_fail(
        queue, {.deck = decks[i], .folder = output_folder(options, decks[i], names[i])}, options, ended);
    if (job && job->description.study.empty()) {
      queue.submit(std::move(*job), decks.size(), ended);
    } else if (job) {
      queue.drain();
      ended(attempt(console, [&] { return run_study(*job, queue, options, console); }));
    }
  }
  queue.drain();
  if (decks.size() > 1) console.say(table.text("decks"));
  return table.status();
}

}  // namespace oth
