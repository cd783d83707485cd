#pragma once

#include <map>

#include "model/model.hpp"
#include "results/files/record_file.hpp"
#include "results/files/solve_key.hpp"
#include "solver/options.hpp"

namespace oth {

/// Solved fields on disk, as `-solver` leaves them in oth.out. Another model's file throws deck::DeckError.
class FieldStore {
 public:
  /// Takes or fills a piece of a field. `first` counts in `Model::layout`, so slabs leave no trace in a file.
  using Piece = std::function<void(std::span<Complex> piece, Index first)>;

  FieldStore(const std::filesystem::path& path, RecordFile::Access access, const Model& model);
  /// Of any model and format version.
  static bool is_one(const std::filesystem::path& path);

  /// The report of a solve that the file held when it was opened, or null.
  const SolveReport* find(const SolveKey& key) const;
  void load(const SolveKey& key, const Piece& take) const;
  void save(const SolveKey& key, const SolveReport& report, const Piece& fill);

 private:
  struct Entry {
    SolveReport report;
    RecordFile::Record record;
  };

  RecordFile file_;
  std::uint64_t field_bytes_;
  std::map<SolveKey, Entry> entries_;
};

}  // namespace oth
