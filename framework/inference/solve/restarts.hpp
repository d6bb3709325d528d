// What the solver tries before it reports that a search has failed: the start that the data suggest
// in place of the user's, a few parameters at a time, and a barrier along the ends of the support.
#pragma once

#include <memory>
#include <vector>

#include "inference/solve/log_barrier.hpp"
#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

class Restarts {
 public:
  /// Without a structure, only the stages are tried.
  explicit Restarts(const ModelStructure* structure) : structure_(structure) {}

  /// As check_optimality, after a search that ended in the failure `first`.
  Termination recover(Termination first, const Iterate& at, QuadraticModel& local,
                      bool tries_own_start);

 private:
  bool has_constraints() const {
    return structure_ != nullptr && LogBarrier::is_needed_by(structure_->model);
  }
  /// If the start from the data is feasible, it replaces the parameters in `start`.
  Termination from_own_start(Termination first, std::vector<double>& start, const Iterate& at,
                             QuadraticModel& local);
  Termination within_constraints(const Iterate& at, QuadraticModel& local);

  const ModelStructure* structure_;
  graph::Tape* own_start_ = nullptr;
  std::unique_ptr<LogBarrier> barrier_;
};

}  // namespace thetahat::solve
