#pragma once

#include <set>

#include "io/own_files.hpp"

namespace oth {

/// What a run left that kept no oth.files, as version 0.1.0 did. Such files are known by their own words.
/// That does not show that nobody has changed them, so they are set aside, and never removed.
struct UnrecordedRun {
  /// As OwnFiles::Owner has them. The deck is empty without a log.
  std::string deck;
  std::vector<std::string> cases;
  std::set<std::string> files;
};

/// `name` is that of the deck that is about to run.
UnrecordedRun find_unrecorded_run(const OwnFiles& files, const std::string& name);

/// Whether a deck of this name could give a file of that name, other than a copy of itself.
bool is_result_name(const std::filesystem::path& file, const std::string& name);

}  // namespace oth
