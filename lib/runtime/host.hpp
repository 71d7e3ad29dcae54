// The machine that the program runs on.
#pragma once

#include <cstddef>
#include <filesystem>

namespace weft::detail {

/// Its bytes of memory, or the process's limit if lower: past either, filling an allocation kills the process.
/// Containers, Slurm and systemd set that limit on a control group (cgroup), of version 1 or 2.
/// `root` is the folder that holds proc/ and sys/.
std::size_t host_capacity(const std::filesystem::path& root = "/");

}  // namespace weft::detail
