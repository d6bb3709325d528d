#include "study/measures/coverage_check.hpp"

#include <algorithm>
#include <cmath>

#include "base/numerics/special.hpp"

namespace thetahat::measures {

CoverageCheck::CoverageCheck(const store::Catalogue& catalogue) : level_(catalogue.level) {
  constexpr double familywise_error = 0.01;
  double cases = 0;
  for (const store::ScenarioEntry& scenario : catalogue.scenarios) {
    for (const store::Cell& cell : scenario.cells) cases += std::ssize(cell.estimands);
  }
  limit_ = -numerics::normal_quantile(familywise_error / std::max(cases, 1.0));
}

/// The signed root of the binomial likelihood ratio, which stays near normal far into its tails.
double CoverageCheck::deviation(const Figure& coverage) const {
  const auto term = [](double seen, double due) {
    return seen > 0 ? seen * std::log(seen / due) : 0;
  };
  const double divergence = term(coverage.value, level_) + term(1 - coverage.value, 1 - level_);
  const auto replications = static_cast<double>(coverage.replications);
  return std::copysign(std::sqrt(2 * replications * std::max(divergence, 0.0)),
                       coverage.value - level_);
}

}  // namespace thetahat::measures
