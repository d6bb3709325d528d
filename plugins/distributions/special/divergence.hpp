// The parts of Kullback-Leibler divergences, written so that close arguments keep their digits.
#pragma once

#include "log_gamma.hpp"

namespace thetahat::distributions {

/// a log(a/b) + b - a, for a caller who knows `excess` = b - a better than subtraction gives it.
inline Expr poisson_divergence(Expr a, Expr b, Expr excess) {
  return if_else(abs(excess) < 0.5 * a, -a * log1pmx(excess / a),
                 weigh(a, log(a) - log(b)) + excess);
}

inline Expr poisson_divergence(Expr a, Expr b) { return poisson_divergence(a, b, b - a); }

/// p log(p/q) + (1 - p) log((1 - p)/(1 - q)).
inline Expr bernoulli_divergence(Expr p, Expr q) {
  return poisson_divergence(p, q) + poisson_divergence(1 - p, 1 - q, p - q);
}

/// The divergence between gamma distributions of shapes a and b that have the same mean.
inline Expr shape_divergence(Expr a, Expr b) {
  return 0.5 * log(a / b) + stirling_error(b) - stirling_error(a) - (a - b) * digamma_gap(a);
}

/// The divergence between normal distributions whose means are `distance` apart: (z^2 + r^2 - 1)/2
/// - log(r), with z = distance/q_sd and r = sd/q_sd, as a sum of positive terms.
inline Expr normal_divergence(Expr distance, Expr sd, Expr q_sd) {
  return 0.5 * (square(distance / q_sd) + square((sd - q_sd) / q_sd)) +
         poisson_divergence(q_sd, sd) / q_sd;
}

}  // namespace thetahat::distributions
