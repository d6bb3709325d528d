#include "inference/procedures/rubin.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace thetahat::procedures {
namespace {

struct PooledParts {
  explicit PooledParts(std::span<const intervals::Restrictions> fits)
      : mean(fits[0].values.size()), within(mean.size() * mean.size()), between(within) {
    const auto m = static_cast<double>(fits.size());
    for (const intervals::Restrictions& fit : fits) {
      for (std::size_t i = 0; i < mean.size(); ++i)
        mean[i] += (fit.values[i] - fits[0].values[i]) / m;
    }
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += fits[0].values[i];
    for (const intervals::Restrictions& fit : fits) {
      complete_degrees += fit.reference.denominator / m;
      for (std::size_t k = 0; k < within.size(); ++k) {
        const std::size_t i = k / mean.size(), j = k % mean.size();
        within[k] += fit.covariance[k] / (m * fit.reference.scale);
        between[k] += (fit.values[i] - mean[i]) * (fit.values[j] - mean[j]) * (1 + 1 / m) / (m - 1);
      }
    }
  }

  std::vector<double> mean, within;
  std::vector<double> between;  ///< (1 + 1/m) B
  double complete_degrees = 0;
};

/// The part of the complete data's degrees of freedom that the observed data have, where `share` of
/// the variance is due to the missing ones.
double observed_degrees(double complete, double share) {
  return complete == infinity ? infinity : (complete + 1) / (complete + 3) * complete * (1 - share);
}

}  // namespace

intervals::Estimate pooled(std::span<const intervals::Estimate> estimates, graph::Bounds domain,
                           intervals::CriticalValue& critical_value) {
  const bool has_errors = std::ranges::all_of(estimates, [&](const intervals::Estimate& each) {
    return each.se >= 0 && std::isfinite(intervals::unconstrained(each.value, domain));
  });
  if (!has_errors) domain = {};
  std::vector<intervals::Restrictions> fits;
  fits.reserve(estimates.size());
  for (const intervals::Estimate& each : estimates) {
    fits.push_back({{intervals::unconstrained(each.value, domain)},
                    {std::pow(unconstrained_error(each, domain), 2)},
                    {std::fmin(each.degrees_of_freedom, infinity)}});
  }
  const PooledParts parts(fits);
  intervals::Estimate estimate{intervals::constrained(parts.mean[0], domain)};
  if (!has_errors) return estimate;
  const double total = parts.within[0] + parts.between[0],
               share = total > 0 ? parts.between[0] / total : 0;
  estimate.se = std::sqrt(total) / intervals::unconstrained_error({estimate.value, 1}, domain);
  const double of_imputations = share * share / static_cast<double>(estimates.size() - 1);
  set_wald_interval(estimate, domain,
                    1 / (of_imputations + 1 / observed_degrees(parts.complete_degrees, share)),
                    critical_value);
  return estimate;
}

/// Their denominator takes the complete data as infinite. Where they are not, it is combined with
/// the observed data's as Barnard and Rubin do.
intervals::Restrictions pooled(std::span<const intervals::Restrictions> restrictions) {
  PooledParts parts(restrictions);
  const std::optional<std::vector<double>> inverse =
      intervals::inverse_of(parts.within, parts.mean.size());
  if (!inverse) return {parts.mean, parts.within, {not_a_number}};
  const auto q = static_cast<double>(parts.mean.size());
  const double increase =
      std::inner_product(inverse->begin(), inverse->end(), parts.between.begin(), 0.0) / q;
  const double t = q * static_cast<double>(restrictions.size() - 1);
  const double denominator = t > 4 ? 4 + (t - 4) * std::pow(1 + (1 - 2 / t) / increase, 2)
                                   : t * (1 + 1 / q) * std::pow(1 + 1 / increase, 2) / 2;
  for (double& entry : parts.within) entry *= 1 + increase;
  return {parts.mean,
          parts.within,
          {1 / (1 / denominator +
                1 / observed_degrees(parts.complete_degrees, increase / (1 + increase)))}};
}

std::vector<double> total_covariance(std::span<const intervals::Restrictions> fits) {
  PooledParts parts(fits);
  std::ranges::transform(parts.within, parts.between, parts.within.begin(), std::plus());
  return parts.within;
}

}  // namespace thetahat::procedures
