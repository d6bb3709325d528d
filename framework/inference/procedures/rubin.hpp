// Rubin's (1987) rules, which pool the fits to m completed data sets. With the mean U of their
// variances and the variance B of their estimates, the pooled variance is U + (1 + 1/m) B.
#pragma once

#include <span>
#include <vector>

#include "inference/intervals/wald_test.hpp"

namespace thetahat::procedures {

/// On the scale of the estimand's interval, with Barnard and Rubin's (1999) degrees of freedom.
/// Unless every fit has an error, it is just the mean of their estimates.
intervals::Estimate pooled(std::span<const intervals::Estimate> estimates, graph::Bounds domain,
                           intervals::CriticalValue& critical_value);

/// For the test D1 of Li, Raghunathan and Rubin (1991).
intervals::Restrictions pooled(std::span<const intervals::Restrictions> restrictions);

/// U + (1 + 1/m) B, for several estimands.
std::vector<double> total_covariance(std::span<const intervals::Restrictions> fits);

}  // namespace thetahat::procedures
