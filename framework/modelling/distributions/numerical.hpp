// Quantiles and expectations of any distribution, from its density and distribution function.
#pragma once

#include <functional>
#include <memory>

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

/// Writes some functions of x into the graph of a copy of the distribution.
using Statistics = std::function<Nodes(const Distribution& copy, Node x)>;
using OfStatistics = std::function<double(const double* statistics)>;

/// Gives the means of functions of those statistics, for a distribution whose operands are
/// constants. The integrals share their points, so the later ones cost little.
std::function<double(OfStatistics)> means_under(const Distribution& distribution,
                                                const Statistics& statistics);

}  // namespace thetahat::distributions
