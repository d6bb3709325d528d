// An estimator's last word on its optimum: see th_conclusion.
#pragma once

#include <vector>

#include "inference/fit/model_adapter.hpp"
#include "inference/solve/optimality_check.hpp"

namespace thetahat::fit {

class Conclusion {
 public:
  Conclusion(const th_estimator& estimator, void* state, double level);

  /// Calls the estimator's `conclude`, if it has one. `table` has the host's own answer, and comes
  /// back with the estimator's. Gives the edges on which that has put a coordinate.
  std::vector<solve::Edge> draw(th_conclusion& table, LentModel& lent);

  /// How many standard errors an interval reaches, on the last degrees of freedom.
  double reach() const { return reach_; }

 private:
  const th_estimator& estimator_;
  void* state_;
  double tail_;
  double degrees_of_freedom_ = infinity;
  double reach_;
};

}  // namespace thetahat::fit
