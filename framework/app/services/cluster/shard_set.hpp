// Whether some folders are all the shards of one experiment, and nothing else.
#pragma once

#include <filesystem>
#include <vector>

namespace thetahat::services {

/// The folders in the order of their shards. Throws an InputError that names every shard which is
/// missing, repeated, foreign or unfinished.
std::vector<std::filesystem::path> complete_shard_set(
    const std::vector<std::filesystem::path>& folders);

}  // namespace thetahat::services
