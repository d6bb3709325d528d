// A loss can be in any units, but the solver expects a rise of 0.5 to be about one standard error.
// Divided by its spread over the rows, a loss is near enough to that.
#pragma once

#include "inference/solve/model_structure.hpp"
#include "inference/solve/nonsmooth/smoothing.hpp"

namespace thetahat::solve {

class LossScaling {
 public:
  explicit LossScaling(const ModelStructure& structure);

  /// Searches with the objective divided by the spread, and again if that changes much on the way.
  /// `smoothing` is null without kinks.
  void minimize(const Iterate& at, Smoothing* smoothing);

 private:
  double spread_at(const Iterate& at);

  graph::Evaluator& evaluator_;
  graph::Tape* sizes_;
};

}  // namespace thetahat::solve
