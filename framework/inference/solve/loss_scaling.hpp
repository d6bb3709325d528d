// A loss can be in any units, but the search and its examiners expect a rise of 0.5 to be about one
// standard error. Divided by its spread over the rows, a loss is near enough to that.
#pragma once

#include "inference/fit/method.hpp"
#include "inference/solve/nonsmooth/smoothing.hpp"

namespace thetahat::solve {

class LossSearch {
 public:
  LossSearch(graph::Evaluator& evaluator, const fit::Method& method, model::Transform& coordinates,
             Search& search, Rounding& rounding);

  /// Multiplies the search's gain, and searches again if the spread has changed much on the way.
  void minimize(const th_objective& objective, double* point);

 private:
  double spread_at(const double* point);

  graph::Evaluator& evaluator_;
  model::Transform& coordinates_;
  Search& search_;
  Rounding& rounding_;
  graph::Tape* sizes_;
};

}  // namespace thetahat::solve
