// Bringing a store up to date with a plan.
#pragma once

#include "app/cli/commands.hpp"
#include "study/plan/plan.hpp"
#include "study/store/store.hpp"

namespace thetahat::services {

struct RunSettings {
  std::size_t jobs = 1;
  bool shows_progress = false;
  cli::Words replay;  ///< the start of a command that would replay one of the fits
  /// A folder whose results may be copied, in place of computing them.
  std::optional<std::filesystem::path> lender;
  std::vector<std::size_t> forgotten;  ///< the methods that are to lose their results first
  std::vector<std::size_t> redone;     ///< those that are to borrow none
};

/// How the store will know a run of the plan, but for its manifest.
store::StoredRun describe_run(const plan::Plan& plan, std::optional<store::Shard> shard);

/// Computes what the store lacks, to the experiment's precision target if it has one, and says what
/// was reused. It finishes the run's manifest. If it throws, the work so far is in the store.
void complete(const plan::Plan& plan, store::StoredRun run, store::Store& store,
              const RunSettings& settings);

}  // namespace thetahat::services
