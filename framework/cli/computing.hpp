// Bringing a store up to date with a plan.
#pragma once

#include "cli/commands.hpp"
#include "plan/plan.hpp"
#include "store/store.hpp"

namespace thetahat {

struct RunSettings {
  std::size_t jobs = 1;
  bool shows_progress = false;
  Words replay;  ///< the start of a command that would replay one of the fits
  /// A folder whose results may be copied, in place of computing them.
  std::optional<std::filesystem::path> lender;
  std::vector<std::size_t> forgotten;  ///< the methods that are to lose their results first
  std::vector<std::size_t> redone;     ///< those that are to borrow none
};

/// How the store will know a run of the plan, but for its manifest.
StoredRun describe_run(const Plan& plan, std::optional<Shard> shard);

/// Computes what the store lacks, to the experiment's precision target if it has one, and says what
/// was reused. It finishes the run's manifest. If it throws, the work so far is in the store.
void complete(const Plan& plan, StoredRun run, Store& store, const RunSettings& settings);

}  // namespace thetahat
