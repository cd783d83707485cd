#pragma once

#include <filesystem>
#include <string>
#include <thread>

namespace oth {

std::string host_name();

/// Throws UsageError. `because` completes "which ...".
[[noreturn]] void refuse_to_replace(const std::filesystem::path& file, std::string_view because);

/// Makes an output folder, and keeps other runs out of it.
///
/// File locks are missing or local to one node on many cluster file systems, so the lock is a file, oth.lock,
/// that names its owner. On the owner's host the process table tells whether it lives. For other hosts it
/// keeps changing the file's time.
class FolderLock {
 public:
  /// Throws ResourceError if the folder cannot be written or is in use.
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// Throws ResourceError if another run took the folder, which happens only after this one stood still.
  void require_held() const;

 private:
  std::filesystem::path path_;
  std::string owner_;
  std::jthread heartbeat_;
};

}  // namespace oth
