// `thetahat merge`: the shards of a run, put together in one results folder.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <vector>

namespace thetahat::services {

struct MergeOptions {
  std::vector<std::filesystem::path> shards;  ///< the folder of every shard, in any order
  std::filesystem::path out;                  ///< the folder for the whole
  bool is_fresh = false;                      ///< forget the results that `out` has first
  bool prunes = false;  ///< afterwards, drop the results that the experiment does not use
};

/// Prints the main tables to `summary`. Returns false if some method has no usable fit in some
/// scenario.
bool merge_shards(const MergeOptions& options, std::ostream& summary);

}  // namespace thetahat::services
