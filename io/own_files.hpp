#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "io/atomic_file.hpp"

namespace oth {

/// Writes files into a folder, and keeps their sizes and checksums in oth.files. That tells a later run which
/// files are as the program left them, and so may go. Several threads may use it at once.
class OwnFiles {
 public:
  static constexpr const char* record_name = "oth.files";
  /// The subfolder for files that are in the way, and not known to be ours.
  static constexpr const char* aside_name = "oth.earlier";

  enum class State { absent, own, changed, unrecorded };

  /// What the files are the results of.
  struct Owner {
    /// Relative to the folder.
    std::string deck;
    /// Stands for the model and the rules.
    std::string model;
    /// The subfolders of a study.
    std::vector<std::string> cases;
  };

  /// Writes nothing. A record that is missing or damaged counts as empty.
  OwnFiles(std::filesystem::path folder, std::function<void(const std::string&)> notice);
  static bool is_record(const std::filesystem::path& path);

  const std::filesystem::path& folder() const { return folder_; }
  const Owner& owner() const { return owner_; }
  void set_owner(Owner owner);
  std::vector<std::string> recorded_names() const;
  /// An empty file counts as absent.
  State state(const std::string& name) const;

  /// These two set aside a file that is in the way and is not our own.
  void write(const std::string& name, const std::vector<std::string_view>& pieces);
  void commit(const PendingFile& pending);
  /// Enters a file that was written in place. One that `grows` stays our own whatever is appended.
  void enter(const std::string& name, bool grows);
  /// Leaves a file that is not our own.
  void remove(const std::string& name);
  void set_aside(const std::string& name);

 private:
  struct Version {
    std::uint64_t bytes = 0;
    std::uint64_t checksum = 0;
    std::uint64_t grows = 0;
  };

  /// The recorded version that the file has now, or null.
  const Version* present_version(const std::string& name) const;
  void save() const;

  std::filesystem::path folder_;
  std::function<void(const std::string&)> notice_;
  Owner owner_;
  /// With the one before the last, which a kill may have left in place.
  std::map<std::string, std::vector<Version>> versions_;
  /// The last checksum taken of each file and the file's time then, so that a large one is read once.
  mutable std::map<std::string, std::pair<std::filesystem::file_time_type, Version>> seen_;
  mutable std::recursive_mutex mutex_;
};

}  // namespace oth
