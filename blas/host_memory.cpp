#include "blas/host_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace oth {
namespace {

namespace fs = std::filesystem;

/// From a file of lines that start with a key and a number.
std::optional<std::size_t> table_entry(const fs::path& file, const std::string& wanted) {
  std::ifstream table(file);
  std::size_t value = 0;
  for (std::string key; table >> key >> value;) {
    if (key == wanted) return value;
    table.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

/// Empty for "max", which stands for no limit.
std::optional<std::size_t> number_in(const fs::path& file) {
  std::size_t value = 0;
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

/// The names that one version of control groups uses.
struct GroupFiles {
  const char *mount, *limit, *usage, *active_cache, *inactive_cache;
};
constexpr GroupFiles version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                               "total_active_file", "total_inactive_file"};
constexpr GroupFiles version_2{"sys/fs/cgroup", "memory.max", "memory.current", "active_file",
                               "inactive_file"};

/// The limits of a group's ancestors hold too. Cached files count as used, but give way.
std::size_t room_in_group(const fs::path& root, const GroupFiles& files, fs::path group, std::size_t room) {
  for (;; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    if (const auto limit = number_in(folder / files.limit)) {
      const std::size_t cache = table_entry(folder / "memory.stat", files.active_cache).value_or(0) +
                                table_entry(folder / "memory.stat", files.inactive_cache).value_or(0);
      const std::size_t used = std::max(number_in(folder / files.usage).value_or(0), cache) - cache;
      room = std::min(room, std::max(*limit, used) - used);
    }
    if (group.empty()) return room;
  }
}

}  // namespace

std::size_t free_host_bytes(const fs::path& root) {
  const auto kibibytes = table_entry(root / "proc/meminfo", "MemAvailable:");
  std::size_t room = kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    room = room_in_group(root, controllers.empty() ? version_2 : version_1, fs::path(path).relative_path(),
                         room);
  }
  return room;
}

}  // namespace oth
