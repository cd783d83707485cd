#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Linux's limits on a set of processes, such as a Slurm job or a container. `root` holds proc/ and sys/.
namespace oth {

struct ControlGroup {
  std::filesystem::path folder;
  /// 1 or 2. The two name their files differently.
  int version = 2;
};

/// This process's groups for a controller such as "memory", with their ancestors, whose limits hold too.
std::vector<ControlGroup> control_groups(const std::string& controller, const std::filesystem::path& root);

/// `cores`, or fewer if so many threads in each of `processes` would overrun a quota of CPU time, as under
/// `docker --cpus`. Threads beyond it are stopped in turn, and the others wait for them at every barrier.
int threads_within_quota(int cores, int processes = 1, const std::filesystem::path& root = "/");

}  // namespace oth
