#include "base/numerics/special.hpp"

#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <numbers>

namespace thetahat::numerics {
namespace {

namespace policies = boost::math::policies;
using Quiet = policies::policy<policies::domain_error<policies::ignore_error>,
                               policies::pole_error<policies::ignore_error>,
                               policies::overflow_error<policies::ignore_error>,
                               policies::evaluation_error<policies::ignore_error>,
                               policies::rounding_error<policies::ignore_error>>;

}  // namespace

double log1pmx(double x) {
  if (std::abs(x) < 0.25) {
    // As vector_log1pmx.
    constexpr std::array odd{2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                             2.0 / 11, 2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3};
    const double t = x / (2 + x);
    double series = 0;
    for (const double coefficient : odd) series = series * (t * t) + coefficient;
    return t * (t * t * series - x);
  }
  return x == infinity ? -infinity : std::log1p(x) - x;
}

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double digamma(double x) { return std::isfinite(x) ? boost::math::digamma(x, Quiet()) : x; }

double trigamma(double x) { return std::isfinite(x) ? boost::math::trigamma(x, Quiet()) : 1 / x; }

double tetragamma(double x) {
  if (x <= 0 && x == std::floor(x)) return not_a_number;  // Boost throws at the farthest poles.
  return std::isfinite(x) ? boost::math::polygamma(2, x, Quiet()) : 1 / x;
}

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double normal_quantile(double p) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, Quiet());
}

double student_t_quantile(double degrees_of_freedom, double p) {
  if (degrees_of_freedom == infinity) return normal_quantile(p);
  return quantile(boost::math::students_t_distribution<double, Quiet>(degrees_of_freedom), p);
}

}  // namespace thetahat::numerics
