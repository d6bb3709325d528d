#include "base/numerics/special.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <numbers>
#include <thetahat/math.hpp>
#include <thetahat/probability.hpp>

namespace thetahat::numerics {
namespace {

namespace policies = boost::math::policies;
using Quiet = policies::policy<policies::domain_error<policies::ignore_error>,
                               policies::pole_error<policies::ignore_error>,
                               policies::overflow_error<policies::ignore_error>,
                               policies::evaluation_error<policies::ignore_error>,
                               policies::rounding_error<policies::ignore_error>>;

}  // namespace

double log1pmx(double x) { return sdk::log1pmx(x); }

double log_gamma(double x) { return sdk::log_gamma(x); }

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

double student_t_cdf(double degrees_of_freedom, double t) {
  return sdk::t_cdf(degrees_of_freedom, t);
}

double student_t_quantile(double degrees_of_freedom, double p, double z) {
  return sdk::t_quantile(degrees_of_freedom, p, z);
}

double student_t_quantile(double degrees_of_freedom, double p) {
  return sdk::t_quantile(degrees_of_freedom, p, normal_quantile(p));
}

double f_survival(double numerator, double denominator, double x) {
  if (denominator == infinity) return sdk::chi_squared_survival(numerator, numerator * x);
  if (!(numerator > 0 && denominator > 0 && x >= 0)) return not_a_number;
  return boost::math::ibeta(denominator / 2, numerator / 2,
                            denominator / (denominator + numerator * x), Quiet());
}

double chi_squared_quantile(double degrees_of_freedom, double p) {
  return 2 * boost::math::gamma_p_inv(degrees_of_freedom / 2, p, Quiet());
}

}  // namespace thetahat::numerics
