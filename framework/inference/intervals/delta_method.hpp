// From fitted parameters and their covariance V to each estimand's estimate, its standard error
// sqrt(g'V g) for its gradient g, and its interval.
#pragma once

#include <span>
#include <vector>

#include "inference/intervals/estimate.hpp"
#include "inference/solve/solution.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/estimands.hpp"

namespace thetahat::intervals {

class DeltaMethod {
 public:
  DeltaMethod(graph::Evaluator& evaluator, const std::vector<model::Estimand>& estimands);

  /// An estimand that depends on a parameter without a standard error has none either.
  void compute(std::span<const double> parameters, const solve::Covariance& covariance,
               double critical_value, Estimate* estimates);

 private:
  struct Derivative {
    std::size_t parameter;
    const double* value;
  };
  struct Entry {
    const double *value, *se, *lower, *upper;
    std::vector<Derivative> gradient;
    graph::Bounds domain;
    bool is_centred;  ///< an intercept, which keeps its error though a coefficient has none
  };

  double variance_of(const Entry& entry, const solve::Covariance& covariance) const;

  graph::Evaluator& evaluator_;
  graph::Tape* tape_;
  std::vector<Entry> entries_;
};

}  // namespace thetahat::intervals
