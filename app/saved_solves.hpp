#pragma once

#include "app/console.hpp"
#include "io/field_store.hpp"
#include "io/fields_file.hpp"
#include "io/journal.hpp"
#include "session/group.hpp"

namespace oth {

inline constexpr const char* journal_name = "oth.journal";

/// Where -solver saves the fields, and -post reads them.
std::filesystem::path field_file(const std::filesystem::path& folder, const Options& options);

/// What -resume and -post go on from: the journal, the saved fields, and those of stopped solves. Of what was
/// saved under other rules only the fields serve, as first guesses. The solver recomputes their residuals,
/// and so does no iteration where the equations are still the same. Several threads may use the const methods
/// at once.
class SavedSolves {
 public:
  /// Changes nothing. Throws if what is there cannot be resumed, post-processed or replaced.
  /// `unmeshed` is the deck as it was read. The arguments must outlive this.
  SavedSolves(std::filesystem::path folder, const Model& model, const deck::Description& unmeshed,
              const FieldsFile& fields, const Options& options);

  /// Whether -resume was given and finds something to go on from.
  bool resumed() const { return resumed_; }
  /// The size of the files that `begin` gives up.
  double replaced_bytes() const;
  /// Makes the files that this run saves into.
  void begin(OwnFiles& files, Console& console);
  /// Removes what only an unfinished run needs.
  void end() const;
  /// Removes all that -resume would go on from, but for saved fields.
  static void discard_progress(const std::filesystem::path& folder);

  /// Under -resume: the results of a solve that need not be done again.
  std::optional<SolveResults> take_finished(const SolveKey& key);
  /// Whether oth.out has a field that can take the place of a solve.
  bool has_field(const SolveKey& key) const;
  /// Under -post: whether it has each solve at a frequency, under whatever rules.
  bool covers(double hz) const;
  SolveReport load_field(const SolveKey& key, Group& group) const;
  /// Under -resume: the field that this solve had reached, if it was stopped.
  bool load_guess(const SolveKey& key, Group& group) const;
  bool has_outdated_field(const SolveKey& key) const { return outdated_ && outdated_->can_load(key); }
  void load_outdated_field(const SolveKey& key, Group& group) const;

  void save_solve(const SolveKey& key, const SolveResults& results, Group& group);
  void save_accuracy(const MeshAccuracy& accuracy);
  void save_guess(const SolveKey& key, const SolveReport& report, Group& group) const;

 private:
  void open_for_post();
  void open_journal();
  void open_fields();
  void find_outdated_fields();
  /// Where the file of fields goes when a run needs its name. From 1.
  std::filesystem::path previous_file(int number) const;
  bool is_this_decks(const Origin& fields) const;
  void keep_previous_fields(Console& console) const;
  std::unique_ptr<FieldStore> open_store(const std::filesystem::path& path, RecordFile::Access access) const;
  std::filesystem::path guess_file(const SolveKey& key) const;
  /// The field of a drive is made from those of its ports, so its weights may change.
  bool is_stored(const SolveKey& key) const { return key.source < model_.first_drive(); }
  bool is_settled(const SolveReport& report) const;

  std::filesystem::path folder_;
  std::filesystem::path field_path_;
  const Model& model_;
  const deck::Description& unmeshed_;
  const FieldsFile& fields_;
  const Options& options_;
  bool resumed_;
  bool journal_outdated_ = false;
  /// Whether the file of fields must be kept under another name.
  bool fields_in_the_way_ = false;
  std::optional<Journal> journal_;
  std::unique_ptr<FieldStore> store_;
  std::unique_ptr<FieldStore> outdated_;
};

}  // namespace oth
