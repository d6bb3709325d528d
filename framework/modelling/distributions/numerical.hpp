// Quantiles and expectations of any distribution, from its density and distribution function.
#pragma once

#include <functional>

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// The quantile by bisection, for 0 < p < 1. Any other p gives NaN at no cost.
Node numerical_quantile(const Distribution& distribution, Node p);
/// The quantile from log(p) and log(1 - p), of which the smaller is used.
Node numerical_quantile(const Distribution& distribution, Node log_below, Node log_above);

/// Writes g(x) into the graph of a copy of the distribution, given copies of the `extra` nodes.
using Integrand = std::function<Node(const Distribution& copy, NodeSpan extra, Node x)>;

/// The mean of g(X), as a sum or an integral.
Node expectation(const Distribution& distribution, const Nodes& extra, const Integrand& integrand);

}  // namespace thetahat::distributions
