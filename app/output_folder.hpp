#pragma once

#include <future>
#include <set>

#include "app/console.hpp"
#include "app/folder_lock.hpp"
#include "results/files/field_store.hpp"
#include "results/files/fields_file.hpp"
#include "results/files/journal.hpp"
#include "results/files/results_json.hpp"
#include "session/group.hpp"
#include "session/phases.hpp"

namespace oth {

/// The files of one run, and when each is written. Several threads may use the const methods at once.
class OutputFolder {
 public:
  /// Throws if what is there cannot be resumed or post-processed, and then has changed nothing.
  /// `requested` are the deck's outputs, with those that -solver holds back.
  OutputFolder(std::filesystem::path folder, const FolderLock& lock, const Model& model,
               const deck::Outputs& requested, const Options& options, Console& console);

  /// Under -resume: the results of a solve that need not be done again.
  std::optional<SolveResults> take_finished(const SolveKey& key);
  /// Whether oth.out has a field that can take the place of a solve, or of each solve at a frequency.
  bool has_field(const SolveKey& key) const;
  bool has_saved_fields(double hz) const;
  SolveReport load_field(const SolveKey& key, Group& group) const;
  /// Under -resume: the field that this solve had reached, if it was stopped.
  bool load_guess(const SolveKey& key, Group& group) const;

  void save_solve(const SolveKey& key, const SolveResults& results, Group& group);
  void save_guess(const SolveKey& key, const SolveReport& report, Group& group) const;

  /// Brings the files that programs read up to date with a run that is not finished.
  void publish(RunResults& run, const Phases& phases, Group& group);
  /// Whether that is cheap beside the work done since the last time.
  bool publishing_is_due() const { return since_published_.seconds() >= 20 * publishing_seconds_; }
  /// Writes every file, and returns the names.
  std::vector<std::string> finish(RunResults& run, std::future<MeshedGeometry> geometry, Phases& phases,
                                  Group& group);
  /// Files with the names of results that are not among those `written`. They may be the user's, so they
  /// stay.
  std::set<std::string> leftovers(const RunResults& run, const std::vector<std::string>& written) const;

  /// Whether -resume was given and finds something to go on from.
  static bool resumes(const std::filesystem::path& folder, const Options& options);
  /// The size of the files that a fresh run replaces before it writes anything.
  static double replaced_bytes(const std::filesystem::path& folder, const Options& options);

 private:
  void open_stores();
  void require_spare_name(const std::filesystem::path& path) const;
  std::filesystem::path guess_file(const SolveKey& key) const;
  void write_fields(const RunResults& run, Group& group) const;
  bool is_settled(const SolveReport& report) const;
  /// Not before there are results: until then the folder still holds those of an earlier deck.
  void write_deck_once();
  /// Returns the file's name, or nothing without ports.
  std::optional<std::string> write_touchstone(const RunResults& run) const;

  std::filesystem::path folder_;
  const FolderLock& lock_;
  const Model& model_;
  const deck::Outputs& requested_;
  const Options& options_;
  bool resumed_;
  std::optional<Journal> journal_;
  std::optional<FieldStore> store_;
  FieldsFile fields_;
  ResultsJson json_;
  std::string deck_name_;
  bool deck_written_ = false;
  Stopwatch since_published_;
  double publishing_seconds_ = 0;
};

}  // namespace oth
