#include "app/folder_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <fstream>
#include <sstream>

#include "app/options.hpp"
#include "blas/errors.hpp"
#include "io/atomic_file.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

using namespace std::chrono_literals;

constexpr auto heartbeat_period = 500ms;
constexpr auto silence_of_the_dead = 10s;
/// Between the making of a lock and the writing of its line.
constexpr auto time_to_sign = 1s;

std::string first_line_of(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// "HOST PID START", which no other process ever has. Empty unless the process lives.
std::string process_identity(long pid) {
  const std::string status = first_line_of(fmt::format("/proc/{}/stat", pid));
  // proc(5): after the command's name come the state, 18 other fields and the start time.
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z") return {};
  for (int skipped = 0; skipped < 19; ++skipped) fields >> field;
  return fmt::format("{} {} {}", host_name(), pid, field);
}

/// Whether a lock's time changes, or its owner does.
bool shows_life(const std::filesystem::path& lock, const std::string& owner) {
  std::error_code gone;
  const auto first_seen = last_write_time(lock, gone);
  const auto deadline =
      std::chrono::steady_clock::now() + (owner.empty() ? time_to_sign : silence_of_the_dead);
  while (!gone && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(50ms);
    // Opening the file makes NFS ask the server for its time again.
    const bool changed = first_line_of(lock) != owner;
    if ((last_write_time(lock, gone) != first_seen || changed) && !gone) return true;
  }
  return false;
}

bool owner_lives(const std::filesystem::path& lock, const std::string& owner) {
  std::string host;
  long pid = 0;
  std::istringstream(owner) >> host >> pid;
  return host == host_name() ? process_identity(pid) == owner : shows_life(lock, owner);
}

/// A lock is empty until it is signed.
bool is_signature(const std::string& line) {
  std::string host;
  long pid = 0;
  long start = 0;
  return line.empty() || static_cast<bool>(std::istringstream(line) >> host >> pid >> start);
}

/// False if it exists.
bool create_lock(const std::filesystem::path& lock, const std::string& owner) {
  const int descriptor = open(lock.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EEXIST) return false;
  if (descriptor < 0) throw_file_error("write in the folder", lock.parent_path());
  const bool written = write(descriptor, owner.data(), owner.size()) == std::ssize(owner);
  if (close(descriptor) == 0 && written) return true;
  const int reason = errno;
  unlink(lock.c_str());
  errno = reason;
  throw_file_error("write in the folder", lock.parent_path());
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void refuse_to_replace(const std::filesystem::path& file, std::string_view because) {
  throw UsageError(
      fmt::format("the run would replace {}, which {}. Move it away, or name another folder with -dir",
                  file.string(), because));
}

FolderLock::FolderLock(const std::filesystem::path& folder)
    : path_(folder / "oth.lock"), owner_(process_identity(getpid())) {
  std::error_code error;
  create_directories(folder, error);
  if (error)
    throw ResourceError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  while (!create_lock(path_, owner_)) {
    const std::string other = first_line_of(path_);
    if (!is_signature(other)) refuse_to_replace(path_, "oth_cuda did not write");
    if (owner_lives(path_, other)) {
      throw ResourceError(
          fmt::format("the folder {} is in use by another run (host and process: {}). Wait for it, "
                      "or name another folder with -dir",
                      folder.string(), other.substr(0, other.rfind(' '))));
    }
    if (first_line_of(path_) == other) remove(path_);
  }
  heartbeat_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock guard(mutex);
    std::condition_variable_any wake;
    while (!wake.wait_for(guard, stop, heartbeat_period, [&] { return stop.stop_requested(); })) {
      utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
    }
  });
}

FolderLock::~FolderLock() {
  if (first_line_of(path_) == owner_) unlink(path_.c_str());
}

void FolderLock::require_held() const {
  if (first_line_of(path_) != owner_) {
    throw ResourceError(
        fmt::format("the folder {} was removed, or taken by another run", path_.parent_path().string()));
  }
}

}  // namespace oth
