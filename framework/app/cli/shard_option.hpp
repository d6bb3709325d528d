#pragma once

#include "app/cli/command_line.hpp"
#include "study/store/shard.hpp"

namespace thetahat::cli {

extern const Option shard_option;

/// From `I/N`, or for `auto` from the variables that a launcher sets. Throws an InputError.
std::optional<store::Shard> read_shard(const CommandLine& line);

}  // namespace thetahat::cli
