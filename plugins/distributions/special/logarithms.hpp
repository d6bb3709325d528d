// Logarithms that would lose their digits, or overflow, if written as they read.
#pragma once

#include <thetahat/expr.hpp>

namespace thetahat::distributions {

using namespace sdk;

/// log(a/b), for positive a and b.
inline Expr log_ratio(Expr a, Expr b) {
  return if_else(abs(a - b) < 0.5 * b, log1p((a - b) * (1 / b)), log(a) - log(b));
}

/// log(part/whole), where part + rest = whole.
inline Expr log_fraction(Expr part, Expr rest, Expr whole) {
  return if_else(part < rest, log(part) - log(whole), log1p(-(rest / whole)));
}

/// |z|, for a branch that is never taken near 0. The host would treat `abs` as a kink.
inline Expr magnitude(Expr z) { return if_else(z < 0, -z, z); }

/// log(1 + z^2), which for a huge z is 2 log(1 + |z|). Either way it takes one logarithm.
inline Expr log1p_square(Expr z) {
  const Expr is_huge = abs(z) > 1e20;
  return if_else(is_huge, 2, 1) * log1p(if_else(is_huge, magnitude(z), square(z)));
}

/// log(atan(a/b)), for positive a and b.
inline Expr log_atan(Expr a, Expr b) {
  return if_else(a < 1e-8 * b, log(a) - log(b), log(atan(a / b)));
}

}  // namespace thetahat::distributions
