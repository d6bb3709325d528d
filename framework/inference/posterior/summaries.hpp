// The mean, sd and quantiles of one estimand's posterior, from whatever is known of it.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "inference/intervals/delta_method.hpp"

namespace thetahat::posterior {

struct FigureRequest {
  double tail;  ///< the probability beyond each end of the interval
  bool reports_median;
  double truth;  ///< or NaN
};

/// None if the estimator does not know this parameter's.
std::optional<intervals::Estimate> figures_of_marginal(const th_posterior& posterior,
                                                       std::uint32_t parameter,
                                                       FigureRequest request);

/// Of f(z), for a standard normal z. None unless f is smooth and monotone.
std::optional<intervals::Estimate> figures_of_curve(const std::function<double(double)>& f,
                                                    FigureRequest request);

intervals::Estimate figures_of_draws(std::span<const double> sorted, FigureRequest request);

/// The weights sum to 1.
intervals::Estimate figures_of_weighted(std::span<const double> values,
                                        std::span<const double> weights, FigureRequest request);

}  // namespace thetahat::posterior
