#pragma once

#include <cstddef>
#include <filesystem>

namespace oth {

/// What this process can still fill without being killed or throttled: the machine's available memory, or
/// less under the limit of a control group, such as Slurm's `--mem`. `root` holds proc/ and sys/.
std::size_t free_host_bytes(const std::filesystem::path& root = "/");

}  // namespace oth
