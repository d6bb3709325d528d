#include "inference/fit/goodness_of_fit.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace thetahat::fit {

/// With u sorted, A^2 = -n - sum((2i - 1) log(u_i) + (2(n - i) + 1) log(1 - u_i)) / n.
FitStatistics fit_statistics(const double* log_cdf, const double* log_survival,
                             const double* weights, std::size_t rows) {
  std::vector<std::pair<double, std::size_t>> by_log_odds;
  double n = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = weights != nullptr ? weights[row] : 1;
    if (weight == 0) continue;
    by_log_odds.emplace_back(log_cdf[row] - log_survival[row], row);
    if (std::isnan(by_log_odds.back().first)) return {};
    n += weight;
  }
  std::ranges::sort(by_log_odds);

  FitStatistics statistics{0, 0};
  double passed = 0;
  for (const auto& [log_odds, row] : by_log_odds) {
    const double weight = weights != nullptr ? weights[row] : 1;
    const double u = std::exp(log_cdf[row]);
    statistics.kolmogorov_smirnov =
        std::max({statistics.kolmogorov_smirnov, u - passed / n, (passed + weight) / n - u});
    const double middle = (passed + weight / 2) / n;
    statistics.anderson_darling -=
        weight * (1 + 2 * middle * log_cdf[row] + 2 * (1 - middle) * log_survival[row]);
    passed += weight;
  }
  return statistics;
}

}  // namespace thetahat::fit
