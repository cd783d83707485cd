#include "blas/host_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "blas/control_groups.hpp"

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
  const char *limit, *usage, *active_cache, *inactive_cache;
};
constexpr GroupFiles version_1{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file",
                               "total_inactive_file"};
constexpr GroupFiles version_2{"memory.max", "memory.current", "active_file", "inactive_file"};

/// Cached files count as used, but give way.
std::size_t room_in_group(const ControlGroup& group) {
  constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
  const GroupFiles& files = group.version == 1 ? version_1 : version_2;
  // Past memory.high a process is not killed, but all but stopped.
  const std::size_t limit = std::min(number_in(group.folder / files.limit).value_or(unlimited),
                                     number_in(group.folder / "memory.high").value_or(unlimited));
  if (limit == unlimited) return unlimited;
  const std::size_t cache = table_entry(group.folder / "memory.stat", files.active_cache).value_or(0) +
                            table_entry(group.folder / "memory.stat", files.inactive_cache).value_or(0);
  const std::size_t used = std::max(number_in(group.folder / files.usage).value_or(0), cache) - cache;
  return std::max(limit, used) - used;
}

}  // namespace

std::size_t free_host_bytes(const fs::path& root) {
  const auto kibibytes = table_entry(root / "proc/meminfo", "MemAvailable:");
  std::size_t room = kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const ControlGroup& group : control_groups("memory", root))
    room = std::min(room, room_in_group(group));
  return room;
}

}  // namespace oth
