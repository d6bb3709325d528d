#include "inference/intervals/estimate.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::intervals {
namespace {

/// More than the rounding error of 1 - level, as a part of it.
constexpr double level_rounding = 1e-9;

bool is_inside(double x, graph::Bounds domain) { return x > domain.lower && x < domain.upper; }

/// x +- margin, on the scale that carries `domain` to the whole line.
inline graph::Bounds wald_ends(double x, double margin, graph::Bounds domain) {
  if (domain.is_whole_line() || !is_inside(x, domain)) return {x - margin, x + margin};
  const double above = x - domain.lower;
  const double below = domain.upper - x;
  const double factor = std::exp(margin / above + margin / below);
  if (below == infinity) return {domain.lower + above / factor, domain.lower + above * factor};
  if (above == infinity) return {domain.upper - below * factor, domain.upper - below / factor};
  const double width = domain.upper - domain.lower;
  return {domain.lower + width / (1 + below / above * factor),
          domain.lower + width / (1 + below / above / factor)};
}

}  // namespace

double unconstrained(double x, graph::Bounds domain) {
  if (domain.is_whole_line()) return x;
  return (domain.lower > -infinity ? std::log(x - domain.lower) : 0) -
         (domain.upper < infinity ? std::log(domain.upper - x) : 0);
}

double constrained(double h, graph::Bounds domain) {
  if (domain.is_whole_line()) return h;
  if (domain.upper == infinity) return domain.lower + std::exp(h);
  if (domain.lower == -infinity) return domain.upper - std::exp(-h);
  return domain.lower + (domain.upper - domain.lower) / (1 + std::exp(-h));
}

double unconstrained_error(const Estimate& estimate, graph::Bounds domain) {
  const double x = estimate.value;
  return estimate.se *
         (domain.is_whole_line() ? 1 : 1 / (x - domain.lower) + 1 / (domain.upper - x));
}

void set_wald_interval(Estimate& estimate, graph::Bounds domain, double degrees_of_freedom,
                       CriticalValue& critical_value) {
  const double x = estimate.value;
  if (!(estimate.se >= 0 && std::isfinite(x))) return;
  estimate.degrees_of_freedom = degrees_of_freedom;
  const graph::Bounds ends =
      wald_ends(x, critical_value.on(degrees_of_freedom) * estimate.se, domain);
  estimate.lower = ends.lower;
  estimate.upper = ends.upper;
}

void set_wald_intervals(std::span<const double> values, const double* errors, graph::Bounds domain,
                        CriticalValue& critical_value, double* lower, double* upper) {
  const double z = critical_value.on(infinity);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const graph::Bounds ends = wald_ends(values[i], z * errors[i], domain);
    lower[i] = ends.lower;
    upper[i] = ends.upper;
  }
}

double wald_p_value(const Estimate& estimate, graph::Bounds domain, double null_value) {
  if (!(estimate.degrees_of_freedom > 0)) return not_a_number;
  if (estimate.value == null_value) return 1;
  if (!is_inside(estimate.value, domain)) domain = {};
  const double gap = unconstrained(estimate.value, domain) - unconstrained(null_value, domain);
  return 2 * numerics::student_t_cdf(estimate.degrees_of_freedom,
                                     -std::abs(gap) / unconstrained_error(estimate, domain));
}

void set_p_value(Estimate& estimate, double p_value, double null_value, double level) {
  if (std::isnan(p_value) || std::isnan(null_value) || !(estimate.lower <= estimate.upper)) return;
  const bool is_rejected = null_value < estimate.lower || null_value > estimate.upper;
  estimate.p_value = is_rejected ? std::min(p_value, (1 - level) * (1 - level_rounding))
                                 : std::clamp(p_value, (1 - level) * (1 + level_rounding), 1.0);
}

}  // namespace thetahat::intervals
