#pragma once

#include "modelling/distributions/distribution.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::distributions {

/// The ends and quantiles of a distribution whose operands are an evaluator's parameters. The
/// evaluator's last parameter is x.
class Tails {
 public:
  Tails(graph::Evaluator& evaluator, const Distribution& distribution, Node x);

  /// To be called when the operands have changed. False if the operands are not valid.
  bool load();

  double lower() const { return ends_->number(0); }
  double upper() const { return ends_->number(1); }

  /// The least x with P(X <= x) >= `below`. `above` is 1 - below, with all its digits.
  double quantile(double below, double above);
  /// The quantile at which the log of one tail is `log_tail`.
  double quantile_of_tail(double log_tail, bool is_upper);

 private:
  double* x_;
  graph::Tape *ends_, *below_, *above_;
};

}  // namespace thetahat::distributions
