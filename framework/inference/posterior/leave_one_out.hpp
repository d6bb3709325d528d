// The expected log predictive density (elpd) of a posterior: PSIS-LOO and WAIC, summed over rows.
#pragma once

#include "inference/posterior/findings.hpp"
#include "inference/posterior/normal_points.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::posterior {

class LeaveOneOut {
 public:
  /// `counts` may be none. A row of count w is w rows, of which one is left out.
  LeaveOneOut(graph::Evaluator& evaluator, const model::Model& model, Node counts);

  /// `draws` are of the working parameters, and equally weighted. It may add a remark.
  PredictiveDensity over(const WeightedPoints& draws, std::string& remarks);

 private:
  graph::Evaluator& evaluator_;
  graph::Tape* tape_;  ///< each row's log likelihood, and its count
};

}  // namespace thetahat::posterior
