// A model with one parameter, whose likelihood is simply evaluated: kinks and bounds do no harm.
#pragma once

#include <functional>

#include "inference/fit/method.hpp"
#include "inference/intervals/estimate.hpp"
#include "study/plot_data/fitted_model.hpp"
#include "study/store/plot_data.hpp"

namespace thetahat::plot_data {

class LoneParameter {
 public:
  /// The estimate must be finite.
  LoneParameter(Graph& graph, graph::Evaluator& evaluator, const model::Model& model,
                const intervals::Estimate& estimate);

  /// Less its maximum, and down to `depth` below that.
  store::Curve log_likelihood(double depth);

  /// The curve against an estimand in place of the parameter. Empty unless that is monotone.
  store::Curve against(const model::Estimand& estimand, store::Curve curve);

  /// Prior times likelihood, with an area of 1. Empty if that area may not be finite.
  store::Curve posterior();

 private:
  using Function = std::function<double(double)>;

  double evaluate(graph::SumOfTerms& sum, double parameter);
  /// Where the function has fallen by `depth` on one side, or levels off, or meets a bound.
  double reach(const Function& function, double side, double depth, double& best);
  store::Curve tabulate(const Function& function, double depth);

  graph::Evaluator& evaluator_;
  graph::SumOfTerms likelihood_, prior_;
  graph::Bounds bounds_;
  intervals::Estimate estimate_;
};

}  // namespace thetahat::plot_data
