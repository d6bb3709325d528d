#include "normal_tail.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <numbers>
#include <thetahat/kernel.hpp>

namespace thetahat::distributions {
namespace {

using std::numbers::sqrt2;

namespace policies = boost::math::policies;
using NeverThrow = policies::policy<policies::domain_error<policies::ignore_error>,
                                    policies::overflow_error<policies::ignore_error>,
                                    policies::pole_error<policies::ignore_error>,
                                    policies::evaluation_error<policies::ignore_error>>;

double log_cdf(double z) {
  if (z < -far_normal_tail)
    return standard_normal_log_density(z) - log(normal_hazard_excess(-z) - z);
  return z < 0 ? log(std::erfc(-z / sqrt2) / 2) : log1p(-std::erfc(z / sqrt2) / 2);
}

/// The derivative is h = phi/Phi, and the second derivative -h (z + h).
Jet<1> log_cdf(const Jet<1>& at) {
  const double z = at.value;
  const double value = log_cdf(z);
  if (z < -far_normal_tail) {
    const double excess = normal_hazard_excess(-z);
    return chain(at, value, excess - z, (z - excess) * excess);
  }
  const double hazard = exp(standard_normal_log_density(z) - value);
  return chain(at, value, hazard, hazard == 0 ? 0 : -hazard * (z + hazard));
}

constexpr auto log_beyond = [](auto z) {
  return z < 1 ? log1p(-erf(z / sqrt2)) : log_cdf(-z) + std::numbers::ln2;
};

double half_normal_quantile_of(double p) {
  return p >= 0 && p <= 1 ? sqrt2 * boost::math::erf_inv(p, NeverThrow()) : not_a_number;
}

}  // namespace

Expr standard_normal_log_cdf(Expr z) {
  return kernel<[](auto x) { return log_cdf(x); }>(z);
}

double standard_normal_quantile(double p) {
  if (!(p >= 0 && p <= 1)) return not_a_number;
  return 0 - sqrt2 * boost::math::erfc_inv(2 * p, NeverThrow());  // The median is +0.
}

Expr standard_normal_quantile(Expr p) {
  return kernel<[](double x) { return standard_normal_quantile(x); }>(p);
}

Expr half_normal_log_survival(Expr z) { return kernel<log_beyond>(z); }

Expr half_normal_quantile(Expr p) { return kernel<half_normal_quantile_of>(p); }

}  // namespace thetahat::distributions
