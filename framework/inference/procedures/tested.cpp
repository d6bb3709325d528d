#include "inference/procedures/tested.hpp"

#include <fmt/format.h>

#include <cmath>

namespace thetahat::procedures {
namespace {

/// Two searches may end this far apart in twice the log likelihood, though at the same height.
constexpr double ratio_rounding = 1e-4;

double greatest_log_likelihood(const fit::Fit& fit) {
  return usable(fit.status) ? fit.log_likelihood : fit.supremum;
}

}  // namespace

const fit::Fit& Tested::fit() {
  fit_ = inner_->fit();
  fit_.estimates.resize(estimands_);
  std::size_t next = 0;
  for (const Test& test : tests_) {
    fit_.estimates.push_back(test.against ? likelihood_ratio(test, earlier_->fit(*test.against))
                             : usable(fit_.status) ? wald(test, fit_.restrictions[next++])
                                                   : intervals::Estimate());
  }
  return fit_;
}

intervals::Estimate Tested::likelihood_ratio(const Test& test, const fit::Fit& smaller) {
  const double own = greatest_log_likelihood(fit_);
  const double ratio = 2 * (own - greatest_log_likelihood(smaller));
  if (std::isnan(own)) return {};
  if (!(ratio > -ratio_rounding)) {
    fit_.note(fmt::format(
        "there is no test '{}', as '{}' {}", test.name, test.against_name,
        std::isnan(ratio) ? "has no greatest likelihood"
                          : "has the greater likelihood, and so is no special case of this model"));
    return {};
  }
  const double restrictions = fit_.free_parameters - smaller.free_parameters,
               statistic = std::max(ratio, 0.0);
  return {.value = statistic,
          .degrees_of_freedom = restrictions,
          .p_value = numerics::f_survival(restrictions, infinity, statistic / restrictions)};
}

intervals::Estimate Tested::wald(const Test& test, const intervals::Restrictions& restrictions) {
  if (const std::optional<intervals::Estimate> result = wald_test(restrictions)) return *result;
  fit_.note(fmt::format(
      "there is no test '{}': one of its restrictions has no error or follows from the others, "
      "or the errors rest on too few rows or clusters",
      test.name));
  return {};
}

}  // namespace thetahat::procedures
