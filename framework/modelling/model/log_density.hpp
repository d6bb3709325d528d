#pragma once

#include <vector>

#include "modelling/graph/sums/sum_of_terms.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::model {

/// A log likelihood or log prior as a function of the coordinates. It remembers its last
/// evaluation, since the search, the checks and the errors all want the same one.
class LogDensity {
 public:
  LogDensity(Graph& graph, graph::Evaluator& evaluator, Transform& coordinates,
             const std::vector<graph::Summation>& terms, bool rearrange);

  /// As th_model's log_likelihood.
  double evaluate(const double* point, double* gradient, double* hessian);

  /// Compiles it with both derivatives now, rather than when first asked.
  void compile() { sum_.compile(2); }

  /// To be called when the data or the meaning of the coordinates has changed.
  void forget() { known_order_ = -1; }

  std::size_t evaluations() const { return evaluations_; }

 private:
  void compute(const double* point, int order);

  graph::Evaluator& evaluator_;
  Transform& coordinates_;
  graph::SumOfTerms sum_;
  std::vector<double> parameter_gradient_, parameter_hessian_;

  int known_order_ = -1;
  std::vector<double> point_, gradient_, hessian_;
  double value_ = 0;
  std::size_t evaluations_ = 0;
};

}  // namespace thetahat::model
