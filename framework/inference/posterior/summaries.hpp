// The mean, sd and quantiles of one estimand's posterior, from whatever is known of it.
#pragma once

#include <thetahat/abi.h>

#include <functional>
#include <optional>
#include <span>

#include "inference/intervals/estimate.hpp"

namespace thetahat::posterior {

struct SummaryRequest {
  double tail;  ///< the probability beyond each end of the interval
  bool reports_median;
  double truth;  ///< or NaN
};

/// A request for each estimand.
struct SummaryRequests {
  double tail;
  bool reports_median;
  std::span<const double* const> truths;  ///< or empty

  SummaryRequest operator[](std::size_t estimand) const {
    return {tail, reports_median, estimand < truths.size() ? *truths[estimand] : not_a_number};
  }
};

/// None if the estimator does not know this parameter's.
std::optional<intervals::Estimate> summary_of_marginal(const th_posterior& posterior,
                                                       std::uint32_t parameter,
                                                       SummaryRequest request);

/// Of f(z), for a standard normal z. None unless f is smooth and monotone.
std::optional<intervals::Estimate> summary_of_curve(const std::function<double(double)>& f,
                                                    SummaryRequest request);

intervals::Estimate summary_of_draws(std::span<const double> sorted, SummaryRequest request);

/// The weights sum to 1.
intervals::Estimate summary_of_weighted(std::span<const double> values,
                                        std::span<const double> weights, SummaryRequest request);

}  // namespace thetahat::posterior
