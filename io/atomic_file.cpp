#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "blas/errors.hpp"

namespace oth {

void throw_file_error(std::string_view action, const std::filesystem::path& path) {
  const char* reason = std::strerror(errno);
  throw ResourceError("cannot " + std::string(action) + " " + path.string() + ": " + reason);
}

OpenFile::OpenFile(const std::filesystem::path& path, int flags, const std::filesystem::path& shown_as)
    : name_(shown_as.empty() ? path : shown_as), descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_file_error((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", name_);
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OpenFile::write(std::string_view bytes, std::uint64_t offset) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) throw_file_error("write", name_);
    bytes.remove_prefix(count);
    offset += count;
  }
}

bool OpenFile::read(std::span<char> bytes, std::uint64_t offset) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) throw_file_error("read", name_);
    if (count == 0) return false;
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

std::uint64_t OpenFile::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) throw_file_error("read", name_);
  return status.st_size;
}

void OpenFile::truncate(std::uint64_t size) const {
  if (::ftruncate(descriptor_, size) != 0) throw_file_error("write", name_);
}

void OpenFile::sync() const {
  // EINVAL: this file system has nothing to wait for.
  if (::fdatasync(descriptor_) != 0 && errno != EINVAL) throw_file_error("write", name_);
}

void OpenFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_file_error("write", name_);
}

PendingFile::PendingFile(const std::filesystem::path& target)
    : target_(target), path_(target.parent_path() / ("." + target.filename().string() + ".part")) {}

PendingFile::~PendingFile() { ::unlink(path_.c_str()); }

void PendingFile::commit() const {
  if (::rename(path_.c_str(), target_.c_str()) != 0) throw_file_error("write", target_);
}

void PendingFile::write(const std::vector<std::string_view>& pieces) const {
  OpenFile file(path_, O_WRONLY | O_CREAT | O_TRUNC, target_);
  std::uint64_t offset = 0;
  for (const std::string_view piece : pieces) {
    file.write(piece, offset);
    offset += piece.size();
  }
  file.close();
}

void write_atomically(const std::filesystem::path& path, const std::vector<std::string_view>& pieces) {
  const PendingFile pending(path);
  pending.write(pieces);
  pending.commit();
}

std::string first_bytes(const std::filesystem::path& path, std::uint64_t count) {
  if (!is_regular_file(path)) return {};
  const OpenFile file(path, O_RDONLY);
  std::string bytes(std::min(count, file.size()), '\0');
  file.read(bytes, 0);
  return bytes;
}

bool holds_data(const std::filesystem::path& path) {
  return is_directory(path) || (is_regular_file(path) && file_size(path) > 0);
}

void remove_with_prefix(const std::filesystem::path& folder, std::string_view prefix) {
  const std::string hidden = "." + std::string(prefix);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) || name.starts_with(hidden)) remove(entry.path());
  }
}

}  // namespace oth
