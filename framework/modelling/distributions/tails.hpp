#pragma once

#include "modelling/distributions/distribution.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::distributions {

/// The ends and quantiles of a distribution whose operands are an evaluator's parameters. The last
/// of those is x.
class Tails {
 public:
  Tails(graph::Evaluator& evaluator, const Distribution& distribution, Node x);

  /// For new operands. False if they are not valid.
  bool load();

  double lower() const { return ends_->number(0); }
  double upper() const { return ends_->number(1); }

  /// The least x that has at least `below` at or under it; `above` is 1 - below, with its digits.
  double quantile(double below, double above);
  /// The same, from the log of one tail.
  double quantile_of_tail(double log_tail, bool is_upper);

 private:
  double* x_;
  graph::Tape *ends_, *below_, *above_;
};

}  // namespace thetahat::distributions
