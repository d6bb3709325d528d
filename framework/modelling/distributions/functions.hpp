// The functions of distributions, right at any x and with a numerical answer where the distribution
// has no formula. All assume valid arguments: see `checked`.
#pragma once

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

// Functions of an outcome that is a single number.
Node log_density(const Distribution& distribution, Node x);
Node log_cdf(const Distribution& distribution, Node x);
/// log P(X > x).
Node log_survival(const Distribution& distribution, Node x);
/// log P(X >= x).
Node log_at_least(const Distribution& distribution, Node x);
/// log P(lower <= X <= upper), accurate in both tails and between close ends.
Node log_between(const Distribution& distribution, Node lower, Node upper);
Node quantile(const Distribution& distribution, Node p);
Node sample(const Distribution& distribution, Draws& draws);

// Functions of either kind of outcome. The lists are as in Distribution.
Node joint_log_density(const Distribution& distribution, NodeSpan x);
Nodes joint_sample(const Distribution& distribution, Draws& draws);
Nodes mean(const Distribution& distribution);
Nodes variance(const Distribution& distribution);
Node entropy(const Distribution& distribution);
Node kl(const Distribution& p, const Distribution& q);

/// `log_tail`, computed from the log of the `opposite` tail where that is the smaller tail.
Node careful_tail(Node log_tail, Node opposite);

/// Throws Unsupported if the outcome is a vector. `user` is what needs a single number.
void require_single_outcome(const Distribution& distribution, const std::string& user);

/// True if the support is not empty.
Node has_support(const Distribution& distribution);

/// `value` where the distribution's arguments are valid, and NaN elsewhere.
Node checked(const Distribution& distribution, Node value);
Nodes checked(const Distribution& distribution, Nodes values);

}  // namespace thetahat::distributions
