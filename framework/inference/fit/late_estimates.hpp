// What `derive` makes of the estimands that an estimator declares.
#pragma once

#include <span>
#include <vector>

#include "inference/fit/fit.hpp"
#include "inference/fit/method.hpp"
#include "inference/intervals/delta_method.hpp"

namespace thetahat::fit {

/// An estimator gives no covariances. So the delta method gives an error to a function of one such
/// estimand, with that one's degrees of freedom, and to no other.
class LateEstimates {
 public:
  /// `method` and `data` must outlive it.
  LateEstimates(const Method& method, const graph::DataSet& data, std::size_t declared);

  /// From the fit's declared estimates.
  void compute(intervals::CriticalValue& critical_value, Fit& fit);

 private:
  const Method& method_;
  std::vector<double> values_;  ///< the parameters, then the declared estimates
  solve::Covariance covariance_;
  model::SparseVector gradient_;
  graph::Evaluator evaluator_;
  intervals::DeltaMethod delta_method_;
};

}  // namespace thetahat::fit
