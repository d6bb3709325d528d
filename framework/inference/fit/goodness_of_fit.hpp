// How far one continuous outcome is from its fitted distribution.
#pragma once

#include <cstddef>

#include "base/numerics/special.hpp"

namespace thetahat::fit {

struct FitStatistics {
  double kolmogorov_smirnov = not_a_number;
  double anderson_darling = not_a_number;
};

/// Of the rows' values of the fitted distribution function, which are uniform if the model is
/// right. It takes the logs of both tails, and a row of weight w counts w times. `weights` may be
/// null.
FitStatistics fit_statistics(const double* log_cdf, const double* log_survival,
                             const double* weights, std::size_t rows);

}  // namespace thetahat::fit
