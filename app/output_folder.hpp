#pragma once

#include <future>

#include "app/folder_claim.hpp"
#include "app/folder_lock.hpp"
#include "app/job.hpp"
#include "app/saved_solves.hpp"
#include "io/results_json.hpp"

namespace oth {

/// The files of one run, and when each is written.
class OutputFolder {
 public:
  /// Throws if what is there cannot be resumed, post-processed or replaced, or if the disk lacks room for
  /// `bytes`, and then has changed nothing. Otherwise it leaves no results of another model.
  OutputFolder(const Job& job, const FolderLock& lock, const Model& model, double bytes,
               const Options& options, Console& console);

  /// Throws ResourceError if the folder is no longer this run's.
  void require_held() const { lock_.require_held(); }
  SavedSolves& saved() { return saved_; }

  /// If the deck asks for the volume. The group must still hold the modes.
  void save_volumes(const EigenmodeResults& eigenmodes, Group& group) const;

  /// Brings the files that programs read up to date with a run that is not finished.
  void publish(RunResults& run, const Phases& phases, Group& group);
  /// Whether that is cheap beside the work done since the last time.
  bool publishing_is_due() const { return since_published_.seconds() >= 20 * publishing_seconds_; }
  /// Writes every file, and returns the names.
  std::vector<std::string> finish(RunResults& run, std::future<MeshedGeometry> geometry, Phases& phases,
                                  Group& group);
  /// After the last line of the log.
  void end_log();

 private:
  /// Whether the run starts from solves that were saved.
  bool goes_on() const { return saved_.resumed() || options_.action == Options::Action::post; }
  /// Of those that this run writes in the folder, the stores and the deck apart.
  std::vector<std::string> result_names() const;
  void require_spare_field_name() const;
  void clear_other_models();
  void open_log();
  /// Not before there are results: until then the folder may hold earlier ones of the same model.
  void replace_earlier_once();
  void write_fields(const RunResults& run, Group& group) const;
  /// Empty without ports.
  std::string touchstone_name() const;
  /// Returns whether there was anything to write.
  bool write_touchstone(const RunResults& run);

  const Job& job_;
  const FolderLock& lock_;
  const Model& model_;
  const Options& options_;
  Console& console_;
  FolderClaim claim_;
  OwnFiles& files_;
  FieldsFile fields_;
  SavedSolves saved_;
  ResultsJson json_;
  std::string deck_name_;
  bool replaced_earlier_ = false;
  Stopwatch since_published_;
  double publishing_seconds_ = 0;
};

}  // namespace oth
