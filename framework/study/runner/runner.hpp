// Computes tasks on worker processes, so that a fit which crashes or hangs costs only itself.
#pragma once

#include <string_view>

#include "study/plan/plan.hpp"
#include "study/runner/faults.hpp"
#include "study/runner/work.hpp"

namespace thetahat::runner {

struct FinishedBlock {
  std::size_t scenario;
  std::size_t method;
  store::Range range;
  std::string_view packed;
  store::TimeLimit time_limit;  ///< only for fits that failed for lack of time
};

/// Where the results go. It is called in this process.
class Recipient {
 public:
  virtual ~Recipient() = default;

  /// Every fit of the work comes once, in no fixed order.
  virtual void take(const FinishedBlock& block) = 0;
  /// An encoded list of loaded files, before the first block that names it.
  virtual void take_file_list(const std::string& /*list*/) {}
  virtual void hear_of_fault(const Fault& /*fault*/) {}
  virtual void hear_of_abandonment(const Fault& /*last*/) {}
  virtual void hear_of_memory_shortage(std::size_t /*workers_left*/) {}
  /// Several times a second, even if nothing happens.
  virtual void keep_up() {}
};

store::TimeLimit time_limit_of(const experiment::Experiment& experiment);

/// Throws Interrupted, a WorkerFailure, or what the recipient throws. No worker outlives the call.
void run_work(const plan::Plan& plan, const std::vector<Task>& work, std::size_t jobs,
              Recipient& recipient);

}  // namespace thetahat::runner
