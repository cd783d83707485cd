#pragma once

#include "io/record_file.hpp"
#include "physics/model.hpp"
#include "results/mesh_accuracy.hpp"

namespace oth {

/// A checksum of the sources that turn a deck into results, from rules.cmake. What was stored under another
/// is outdated: results are computed again, and fields are checked.
std::string present_rules();

/// What the solves in oth.out or oth.journal came from. Fields of format 1 and journals of format 2 have
/// only the keys and the grid.
struct Origin {
  std::string rules;
  /// Stands for the deck as it was solved.
  std::string key;
  /// Stands for the deck as it was read, on that mesh. What else the program chose, such as a PML, is left
  /// out.
  std::string plain_key;
  /// How a field lies in memory.
  std::string grid;
  /// The deck's file, as `deck_seen_from` the stored file's folder.
  std::string deck;
  /// The deck's fingerprint before its automatic axes got their lines.
  std::string unmeshed;
  /// By axis, as in deck::MeshAxis.
  std::vector<std::vector<double>> lines;
  std::vector<std::vector<int>> cells;

  bool outdated() const { return rules != present_rules(); }
  /// Whether a stored file with this origin is of the model that has `now`.
  bool matches(const Origin& now) const {
    return outdated() ? key == now.key || plain_key == now.plain_key : key == now.key && grid == now.grid;
  }
};

/// With these axes in the place of its automatic ones.
deck::Description on_mesh(deck::Description description, std::span<const deck::MeshAxis> mesh);

using DeckKey = std::string (*)(const deck::Description&);

/// Of a file that is to be written at `path`. `unmeshed` is what the model was made from.
Origin origin_of(const std::filesystem::path& path, DeckKey key_of, const Model& model,
                 const deck::Description& unmeshed);

/// Relative, so that a project can be moved or copied as a whole.
std::string deck_seen_from(const std::filesystem::path& folder, const std::string& deck);

/// The head of a record that stands among those of the solves. The last of a file holds.
std::string accuracy_record(const MeshAccuracy& accuracy);
bool is_accuracy_record(std::string_view head);

/// A kind of file that starts with an Origin.
struct StoreFormat {
  /// The first line, without the number.
  std::string_view name;
  int number = 0;
  /// The format before it, which had a bare key.
  int keyed_number = 0;

  /// Of any number.
  bool is_one(const std::filesystem::path& path) const;
  /// Nothing if the file is missing, damaged, or of neither format.
  std::optional<Origin> read_origin(const std::filesystem::path& path) const;
  /// What the check of the mesh had found, if the file is of this deck. Under other rules only a
  /// missed target counts, and has no refinement.
  std::optional<MeshAccuracy> read_accuracy(const std::filesystem::path& path,
                                            const deck::Description& unmeshed) const;
  /// Throws deck::DeckError, with this cause and remedy, unless the file matches `now`.
  RecordFile::Identity identity(const std::filesystem::path& path, RecordFile::Access access,
                                const Origin& now, const std::string& other_key,
                                const std::string& remedy) const;
};

}  // namespace oth
