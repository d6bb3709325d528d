// The skew normal distribution function, with location 0 and scale 1, and its inverse.
#pragma once

#include <thetahat/expr.hpp>

namespace thetahat::distributions {

using namespace sdk;

/// The log cdf, with exact derivatives, and accurate in both tails.
Expr skew_normal_log_cdf(Expr shape, Expr z);

Expr skew_normal_quantile(Expr shape, Expr p);

}  // namespace thetahat::distributions
