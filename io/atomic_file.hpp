#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Files that are whole or absent. A failure throws ResourceError, naming the file and the system's reason.
namespace oth {

/// Throws "cannot ACTION PATH: REASON", with the reason taken from errno.
[[noreturn]] void throw_file_error(std::string_view action, const std::filesystem::path& path);

/// An open file descriptor.
class OpenFile {
 public:
  /// `flags` are those of open(2). `shown_as` names the file in messages, if not its path.
  OpenFile(const std::filesystem::path& path, int flags, const std::filesystem::path& shown_as = {});
  ~OpenFile();
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  void write(std::string_view bytes, std::uint64_t offset) const;
  /// False if the file ends first.
  bool read(std::span<char> bytes, std::uint64_t offset) const;
  std::uint64_t size() const;
  void truncate(std::uint64_t size) const;
  /// Waits until the data is on the disk.
  void sync() const;
  /// Network file systems report a full disk only here.
  void close();

 private:
  std::filesystem::path name_;
  int descriptor_;
};

/// A file written under a hidden name, which `commit` moves into place. Without that it is removed.
class PendingFile {
 public:
  explicit PendingFile(const std::filesystem::path& target);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& target() const { return target_; }
  /// Fills it with these pieces, one after the other.
  void write(const std::vector<std::string_view>& pieces) const;
  void commit() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
};

/// Replaces a file by these pieces, one after the other.
void write_atomically(const std::filesystem::path& path, const std::vector<std::string_view>& pieces);

/// As many as it has. None unless it is a plain file.
std::string first_bytes(const std::filesystem::path& path, std::uint64_t count);

/// Whether anything would be lost if a file took its place: false for an empty file, and for a device.
bool holds_data(const std::filesystem::path& path);

/// Removes the files of a folder whose names start so, and what a kill left of such a PendingFile.
void remove_with_prefix(const std::filesystem::path& folder, std::string_view prefix);

}  // namespace oth
