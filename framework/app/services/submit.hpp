// `thetahat submit`: an experiment as a Slurm job array of shards, and a job that merges them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "app/services/options.hpp"

namespace thetahat::services {

struct SubmitOptions {
  RunOptions run;  ///< with one experiment file
  std::uint64_t shards = 1;
  std::vector<std::string> sbatch_options;
  std::filesystem::path program;  ///< the `thetahat` that the jobs are to run, by an absolute path
  bool has_quiet_jobs = false;    ///< whether the jobs get `--quiet`
};

struct SubmittedArray {
  std::string job;
  std::string shards;  ///< such as "1-3,7"
};

struct SubmittedMerge {
  std::string job;
  std::filesystem::path results;
  std::filesystem::path logs;  ///< the folder of every job's script and log
};

/// Submits the shards that are not finished yet, and then the merge. Each array is reported as soon
/// as Slurm has taken it, since that job stands even if a later one is refused.
SubmittedMerge submit_experiment(const SubmitOptions& options,
                                 const std::function<void(const SubmittedArray&)>& on_array);

}  // namespace thetahat::services
