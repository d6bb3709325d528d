// Bringing a store up to date with a plan.
#pragma once

#include "app/services/progress.hpp"
#include "study/plan/plan.hpp"
#include "study/store/store.hpp"

namespace thetahat::services {

struct CompletionOptions {
  std::size_t jobs = 1;
  /// The start of a command that would replay one of the fits, for the warning about a crash.
  std::vector<std::string> replay_command;
  /// A results folder whose fits may be copied, in place of computing them.
  std::optional<std::filesystem::path> copy_from;
  std::vector<std::size_t> forgotten;  ///< the methods that are to lose their results first
  std::vector<std::size_t> redone;     ///< the methods whose results are not to be copied
};

/// The store's record of a run of the plan, with the manifest left empty.
store::StoredRun describe_run(const plan::Plan& plan, std::optional<store::Shard> shard);

/// Computes what the store lacks, to the experiment's precision target if it has one, notes what
/// was reused, and finishes the run's manifest. After an interruption or a worker's failure, the
/// work so far is in the store. Under [solve], the plan gains the levels that are tried.
void complete_store(plan::Plan& plan, store::StoredRun run, store::Store& store,
                    const CompletionOptions& options, ProgressListener& progress);

}  // namespace thetahat::services
