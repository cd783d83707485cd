#pragma once

#include "app/console.hpp"
#include "app/unrecorded_files.hpp"

namespace oth {

/// Decides what a run may replace in a folder that it has locked, and clears away the results of the run
/// before. Only what the program wrote and nobody has changed ever goes, and never an input.
class FolderClaim {
 public:
  /// Changes nothing. The arguments must outlive it.
  FolderClaim(const std::filesystem::path& folder, const deck::Description& description,
              const Options& options, Console& console);

  OwnFiles& files() { return files_; }

  /// Throws UsageError if the folder was chosen by the deck's name, and has the results of another deck of
  /// that name.
  void require_own_folder() const;
  /// Throws UsageError if one of these files must not be replaced.
  void require_free(const std::vector<std::string>& names) const;
  bool is_free(const std::string& name) const;

  /// Takes the folder for this deck, with a warning if it was another's. `model` stands for what its results
  /// will be of.
  void take(const std::string& model);
  /// Removes the earlier results, but for these files.
  void clear(const std::set<std::string>& kept = {});
  void clear_file(const std::string& name);
  /// Adds subfolders to those of the folder's study.
  void add_cases(const std::vector<std::string>& names);
  /// Removes the results in these subfolders.
  void clear_cases(const std::vector<std::string>& names);
  /// Removes the subfolders of the folder's study, but for these. Saved fields and the user's files stay.
  void drop_cases(const std::vector<std::string>& kept = {});
  /// Names the files that look like results, and are not among these.
  void name_leftovers(const std::vector<std::string>& written) const;

 private:
  std::string deck_name() const;
  /// Whose results the folder has. Empty if this deck's, or not known.
  std::filesystem::path other_deck() const;
  bool is_input(const std::string& name) const;
  void vacate();

  const deck::Description& description_;
  const Options& options_;
  Console& console_;
  OwnFiles files_;
  UnrecordedRun unrecorded_;
};

}  // namespace oth
