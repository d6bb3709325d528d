// The estimates that a method's Wald tests are of, with their covariance by its kind of error.
#pragma once

#include <vector>

#include "inference/fit/method.hpp"
#include "inference/fit/procedure.hpp"
#include "inference/intervals/delta_method.hpp"
#include "inference/intervals/sandwich.hpp"

namespace thetahat::fit {

class RestrictionErrors {
 public:
  /// `method` must outlive it. `stacked` may be null.
  RestrictionErrors(const Method& method, graph::Evaluator& evaluator, StackedErrors* stacked);

  /// Sets the fit's `restrictions`. `sandwich` is null unless its covariance is one of rows or
  /// clusters.
  void compute(const intervals::Sandwich* sandwich, Fit& fit);

 private:
  intervals::Reference of_sandwich(const intervals::Sandwich& sandwich,
                                   const intervals::Restrictions& own, const Fit& fit) const;
  intervals::Reference of_restricted(const intervals::Restrictions& own, const Fit& fit) const;

  const Method& method_;
  StackedErrors* stacked_;
  std::vector<intervals::DeltaMethod> delta_methods_;
  std::vector<intervals::Estimate> estimates_;
  std::vector<model::SparseVector> gradients_;  ///< of the test in hand
};

}  // namespace thetahat::fit
