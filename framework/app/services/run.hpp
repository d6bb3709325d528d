// `thetahat run`: compute what a results folder lacks, and write its tables and report.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <vector>

#include "app/services/options.hpp"
#include "app/services/progress.hpp"
#include "study/store/shard.hpp"

namespace thetahat::services {

enum class RunStatus {
  not_started,
  done,
  no_usable_fit,  ///< done, but some method has no usable fit in some scenario
  bad_input,
  broke,
  interrupted,
};

struct ExperimentRun {
  std::filesystem::path file;
  std::filesystem::path folder;  ///< of the results
  RunStatus status = RunStatus::not_started;
};

/// Checks every experiment, and then runs or resumes each in turn: all of it, or one shard. The
/// main tables of each are printed to `summary`.
///
/// What stops a single experiment is thrown. Among several, a failure is logged and becomes that
/// experiment's status, and only an interruption stops the others.
std::vector<ExperimentRun> run_experiments(const RunOptions& options,
                                           const std::optional<store::Shard>& shard,
                                           ProgressListener& progress, std::ostream& summary);

}  // namespace thetahat::services
