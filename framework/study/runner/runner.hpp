// Computes tasks on worker processes, so that a fit which crashes or hangs costs only itself.
#pragma once

#include <string_view>

#include "study/plan/plan.hpp"
#include "study/runner/aborted_fits.hpp"
#include "study/runner/work.hpp"

namespace thetahat::runner {

struct FinishedBlock {
  std::size_t scenario;
  std::size_t method;
  store::Range range;
  std::string_view packed;
  store::TimeLimit time_limit;  ///< only for fits that failed for lack of time
};

/// Receives the results and the news of a run. Every call is made in the parent process.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  /// Every fit of the work comes once, in no fixed order.
  virtual void take(const FinishedBlock& block) = 0;
  /// An encoded list of loaded files, before the first block that names it.
  virtual void take_file_list(const std::string& /*list*/) {}
  /// A fit has crashed or timed out. Its block comes through `take`.
  virtual void on_aborted_fit(const AbortedFit& /*aborted*/) {}
  /// A method is given up in one scenario, after `most_aborts_in_a_row` aborted fits.
  virtual void on_abandonment(const AbortedFit& /*last*/) {}
  virtual void on_memory_shortage(std::size_t /*workers_left*/) {}
  /// Called several times a second, even if nothing happens.
  virtual void on_tick() {}
};

store::TimeLimit time_limit_of(const experiment::Experiment& experiment);

/// Computes the work on up to `jobs` workers. Throws Interrupted, a WorkerFailure, or what the sink
/// throws. No worker outlives the call.
void run_work(const plan::Plan& plan, const std::vector<Task>& work, std::size_t jobs,
              ResultSink& sink);

}  // namespace thetahat::runner
