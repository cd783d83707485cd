#pragma once

#include <map>

#include "deck/description.hpp"
#include "results/files/record_file.hpp"
#include "results/files/solve_key.hpp"
#include "results/results.hpp"

namespace oth {

/// The results of each solve, saved as it ends, from which `-resume` goes on. The file of another model, or
/// of other output requests, throws deck::DeckError.
class Journal {
 public:
  Journal(const std::filesystem::path& path, RecordFile::Access access, const deck::Description& description);

  struct Entry {
    SolveResults results;
    /// Whether the solver had the settings that it has now.
    bool same_settings = false;
  };

  /// Hands over what an earlier run saved of a solve.
  std::optional<Entry> take(const SolveKey& key);
  /// A field that was loaded and not `solved` says nothing of the present settings.
  void save(const SolveKey& key, const SolveResults& results, bool solved);

 private:
  RecordFile file_;
  std::string settings_;
  std::map<SolveKey, Entry> earlier_;
};

}  // namespace oth
