// The plain sandwich (Huber 1967; Lin and Wei 1989) from the scores that an estimator gives itself.
#pragma once

#include "inference/fit/optimum.hpp"

namespace thetahat::fit {

class OwnSandwich {
 public:
  OwnSandwich(const Method& method, ModelFunctions& functions);

  /// Replaces the fit's covariance.
  void take(Estimator& estimator, const Optimum& optimum, Fit& fit);

 private:
  /// One score after another, for each cluster; or for each row, over the root of its count.
  std::vector<double> scores_of_units(Estimator& estimator, std::span<const double> point,
                                      double& units);

  const Method& method_;
  model::Transform& transform_;
  graph::Tape& design_;  ///< each row's frequency, and then any cluster
};

}  // namespace thetahat::fit
