// What the host tries before it reports that a search has failed: the start that the data suggest
// in place of the user's, a few parameters at a time, and a barrier along the support's ends.
#pragma once

#include <memory>
#include <vector>

#include "inference/fit/model_adapter.hpp"
#include "inference/solve/log_barrier.hpp"
#include "inference/solve/optimality_check.hpp"

namespace thetahat::solve {

class Retries {
 public:
  Retries(Graph& graph, graph::Evaluator& evaluator, const fit::Method& method,
          fit::LentModel& lent, Examiner& examiner);

  /// As Examiner::examine, of the estimator's search or of a later one.
  Verdict examine(const th_objective& objective, double* point);

 private:
  bool is_stuck(const Verdict& verdict) const;
  bool begin();
  Verdict from_own_start(Verdict first);
  Verdict in_stages();
  Verdict within_walls();
  template <class Predicate>
  void minimize_holding(Predicate is_held);

  Graph& graph_;
  graph::Evaluator& evaluator_;
  const fit::Method& method_;
  fit::LentModel& lent_;
  Examiner& examiner_;
  graph::Tape* own_start_ = nullptr;
  std::unique_ptr<Walls> walls_;

  const th_objective* objective_ = nullptr;
  double* point_ = nullptr;
  std::vector<double> start_;  ///< the parameters that the next search starts from
};

}  // namespace thetahat::solve
