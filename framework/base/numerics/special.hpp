// Special functions. None throws: outside its domain each gives NaN or an infinity.
#pragma once

#include <limits>

namespace thetahat::numerics {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

double log1pmx(double x);
double log_gamma(double x);
double digamma(double x);
double trigamma(double x);
double tetragamma(double x);

double normal_cdf(double z);
double normal_quantile(double p);
double student_t_quantile(double degrees_of_freedom, double p);
double student_t_cdf(double degrees_of_freedom, double t);
/// `z` is the normal quantile of p.
double student_t_quantile(double degrees_of_freedom, double p, double z);
/// P(X > x). With an infinite `denominator`, X is a chi-squared over its degrees of freedom.
double f_survival(double numerator, double denominator, double x);
double chi_squared_quantile(double degrees_of_freedom, double p);

}  // namespace thetahat::numerics

namespace thetahat {
// Every layer uses these names, so they need no qualifier.
using numerics::infinity;
using numerics::not_a_number;
}  // namespace thetahat
