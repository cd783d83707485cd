#pragma once

#include <map>

#include "io/origin.hpp"
#include "results/solve_key.hpp"
#include "solver/options.hpp"

namespace oth {

/// Solved fields on disk, as `-solver` leaves them in oth.out. Another model's file throws deck::DeckError.
class FieldStore {
 public:
  static constexpr StoreFormat format{.name = "oth_cuda fields", .number = 2, .keyed_number = 1};

  /// Takes or fills a piece of a field. `first` counts in `Model::layout`, so slabs leave no trace in a file.
  using Piece = std::function<void(std::span<Complex> piece, Index first)>;

  /// `unmeshed` is what the model was made from. A file of outdated rules must not be extended.
  FieldStore(const std::filesystem::path& path, RecordFile::Access access, const Model& model,
             const deck::Description& unmeshed);

  /// Whether it was solved under other rules. Its fields are then only guesses, and have no reports.
  bool outdated() const { return stored_.outdated(); }
  /// Whether the file held this solve when it was opened.
  bool has(const SolveKey& key) const { return entries_.contains(key); }
  /// Other rules may have another PML or turn the axes otherwise, and then the field does not fit.
  bool can_load(const SolveKey& key) const { return has(key) && stored_.grid == now_.grid; }
  /// Of a solve that it `has`.
  const SolveReport& report(const SolveKey& key) const { return entries_.at(key).report; }
  void load(const SolveKey& key, const Piece& take) const;
  void save(const SolveKey& key, const SolveReport& report, const Piece& fill);
  void save(const MeshAccuracy& accuracy) { file_.append(accuracy_record(accuracy)); }

 private:
  struct Entry {
    SolveReport report;
    RecordFile::Record record;
  };

  Origin now_;
  RecordFile file_;
  Origin stored_;
  std::uint64_t field_bytes_;
  std::map<SolveKey, Entry> entries_;
};

}  // namespace oth
