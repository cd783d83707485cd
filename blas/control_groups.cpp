#include "blas/control_groups.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace oth {
namespace {

/// In cores. Without a quota the files hold "max" or -1.
double cpu_quota_of(const ControlGroup& group) {
  double time = 0, period = 0;
  if (group.version == 1) {
    std::ifstream(group.folder / "cpu.cfs_quota_us") >> time;
    std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
  } else {
    std::ifstream(group.folder / "cpu.max") >> time >> period;
  }
  return time > 0 && period > 0 ? time / period : HUGE_VAL;
}

}  // namespace

std::vector<ControlGroup> control_groups(const std::string& controller, const std::filesystem::path& root) {
  std::vector<ControlGroup> groups;
  std::ifstream list(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(list, number, ':') && std::getline(list, controllers, ':') && std::getline(list, path);) {
    const int version = controllers.empty() ? 2 : 1;
    if (version == 1 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const std::filesystem::path mount = root / "sys/fs/cgroup" / (version == 1 ? controller : "");
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      groups.push_back({mount / group, version});
      if (group.empty()) break;
    }
  }
  return groups;
}

int threads_within_quota(int cores, int processes, const std::filesystem::path& root) {
  double threads = cores;
  for (const ControlGroup& group : control_groups("cpu", root))
    threads = std::min(threads, std::round(cpu_quota_of(group) / processes));
  return std::max(static_cast<int>(threads), 1);
}

}  // namespace oth
