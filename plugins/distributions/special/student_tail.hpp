// Student's t distribution with location 0 and scale 1.
#pragma once

#include "log_gamma.hpp"

namespace thetahat::distributions {

/// The log density at 0, log(Gamma((df + 1)/2) / (Gamma(df/2) sqrt(df pi))), with the large terms
/// cancelled. A `Number` is a double, a Jet or an Expr.
template <class Number>
Number student_log_peak(const Number& df) {
  return df / 2 * log1pmx(1 / df) + (stirling_error((df + 1) / 2) - stirling_error(df / 2)) -
         log_sqrt_two_pi;
}

/// The log cdf, with exact derivatives.
Expr student_log_cdf(Expr df, Expr z);

Expr student_quantile(Expr df, Expr p);

}  // namespace thetahat::distributions
