// What std::filesystem cannot say of a file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

namespace thetahat::os {

/// A device and an inode, which are the same under every name of a file or pipe.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

/// None if the file cannot be reached, and `errno` then says why.
std::optional<FileIdentity> file_identity(const std::filesystem::path& file);

/// Whether the path, such as /dev/stdin or /dev/fd/63, names one of this process's descriptors.
bool names_a_descriptor(const std::filesystem::path& path);

/// Whether the kernel makes up the file at this absolute path, to describe the machine or a
/// process.
bool is_pseudo_file(const std::filesystem::path& path);

/// From now on, a write beyond `ulimit -f` fails as on a full disk, and does not end the program.
void fail_writes_beyond_size_limit();

}  // namespace thetahat::os
