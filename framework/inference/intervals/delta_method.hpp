// From fitted parameters and their covariance V to each estimand's estimate, and its standard error
// sqrt(g'V g) for its gradient g.
#pragma once

#include <span>
#include <vector>

#include "inference/intervals/estimate.hpp"
#include "inference/solve/solution.hpp"
#include "modelling/model/estimands.hpp"
#include "modelling/model/row_gradients.hpp"

namespace thetahat::intervals {

class DeltaMethod {
 public:
  DeltaMethod(graph::Evaluator& evaluator, const std::vector<model::Estimand>& estimands);

  /// Sets the estimates, the errors, and the ends that the user wrote. An estimand that depends on
  /// a parameter without a standard error has none either.
  void compute(std::span<const double> parameters, const solve::Covariance& covariance,
               Estimate* estimates);

  // These are at the parameters of the last `compute`.
  double variance_of(std::size_t estimand, const solve::Covariance& covariance) const;
  void copy_gradient(std::size_t estimand, model::SparseVector& gradient) const;
  /// The degrees of freedom that the user wrote, or else `otherwise`.
  double degrees_of_freedom(std::size_t estimand, double otherwise) const {
    return entries_[estimand].df != nullptr ? *entries_[estimand].df : otherwise;
  }
  /// Sets the p-values that the user wrote.
  void copy_p_values(Estimate* estimates) const;
  /// Null unless the estimand has one.
  const double* influence_of(std::size_t estimand) const { return entries_[estimand].influence; }
  /// Of the first `count` estimands.
  std::vector<double> covariance_of(std::size_t count, const solve::Covariance& covariance) const;

 private:
  struct Derivative {
    std::size_t parameter;
    const double* value;
  };
  struct Entry {
    const double *value, *se, *lower, *upper, *influence, *df, *p_value;
    std::vector<Derivative> gradient;
    bool is_centred;  ///< an intercept, which keeps its error though a coefficient has none
  };

  double product_of(const Entry& a, const Entry& b, const solve::Covariance& covariance) const;

  graph::Evaluator& evaluator_;
  graph::Tape* tape_;
  std::vector<Entry> entries_;
};

}  // namespace thetahat::intervals
