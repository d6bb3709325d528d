// What running a plan from nothing would take, judged by a short trial.
#pragma once

#include <cstddef>
#include <cstdint>

namespace thetahat::plan {
class Plan;
}

namespace thetahat::runner {

struct Costs {
  double seconds = 0;       ///< on one worker
  double worker_bytes = 0;  ///< the peak, with the pages that workers share
  double store_bytes = 0;
  bool is_lower_bound = false;  ///< some fit outlasted the trial
  std::size_t scenarios_tried = 0;
  std::uint64_t fits_tried = 0;
};

/// Runs the start of a sample of the scenarios on one worker, for a few seconds at most, and keeps
/// no result. Throws a WorkerFailure.
Costs estimate_costs(const plan::Plan& plan);

}  // namespace thetahat::runner
