// The inverse Gaussian distribution function and its inverse.
#pragma once

#include <thetahat/expr.hpp>

#include "tails.hpp"

namespace thetahat::distributions {

/// The log of a tail at c = sqrt(shape/x) and z = c (x - mean)/mean, with exact derivatives.
Expr inverse_gaussian_log_tail(Side side, Expr z, Expr c);

/// The quantile for a mean of 1.
Expr inverse_gaussian_quantile(Expr shape, Expr p);

}  // namespace thetahat::distributions
