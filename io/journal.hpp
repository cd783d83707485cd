#pragma once

#include <map>

#include "io/origin.hpp"
#include "results/results.hpp"
#include "results/solve_key.hpp"

namespace oth {

/// The results of each solve, saved as it ends, from which `-resume` goes on. The file of another model, or
/// of other output requests, throws deck::DeckError.
class Journal {
 public:
  static constexpr StoreFormat format{.name = "oth_cuda journal", .number = 3, .keyed_number = 2};
  /// The Origin::key of a deck on its mesh.
  static std::string key_of(const deck::Description& description);

  /// `unmeshed` is what the model was made from. A file of outdated rules gives no results, and must not be
  /// extended.
  Journal(const std::filesystem::path& path, RecordFile::Access access, const Model& model,
          const deck::Description& unmeshed);

  struct Entry {
    SolveResults results;
    /// Whether the solver had the settings that it has now.
    bool same_settings = false;
  };

  /// Hands over what an earlier run saved of a solve.
  std::optional<Entry> take(const SolveKey& key);
  /// A field that was loaded and not `solved` says nothing of the present settings.
  void save(const SolveKey& key, const SolveResults& results, bool solved);
  void save(const MeshAccuracy& accuracy) { file_.append(accuracy_record(accuracy)); }

 private:
  RecordFile file_;
  std::string settings_;
  std::map<SolveKey, Entry> earlier_;
};

}  // namespace oth
