#include "inference/fit/late_estimates.hpp"

#include <algorithm>

namespace thetahat::fit {

LateEstimates::LateEstimates(const Method& method, const graph::DataSet& data, std::size_t declared)
    : method_(method),
      values_(method.model.parameters.size() + declared, not_a_number),
      covariance_{std::vector(values_.size() * values_.size(), not_a_number)},
      gradient_(values_.size()),
      evaluator_(data, values_.size()),
      delta_method_(evaluator_, method.late_estimands) {}

void LateEstimates::compute(intervals::CriticalValue& critical_value, Fit& fit) {
  const std::size_t first = method_.model.parameters.size(), size = values_.size();
  const intervals::Estimate* const declared = &fit.estimates[method_.estimands.size()];
  if (fit.has_optimum) std::ranges::copy(fit.parameters, values_.begin());
  for (std::size_t j = first; j < size; ++j) {
    values_[j] = declared[j - first].value;
    covariance_.matrix[j * (size + 1)] = declared[j - first].se * declared[j - first].se;
  }
  intervals::Estimate* const estimates = &fit.estimates[method_.estimands.size() + size - first];
  evaluator_.data_changed();
  delta_method_.compute(values_, covariance_, estimates);
  for (std::size_t i = 0; i < method_.late_estimands.size(); ++i) {
    const model::Estimand& estimand = method_.late_estimands[i];
    if (!estimand.se && (estimand.value->reads_rows || estimand.reads_results))
      estimates[i].se = not_a_number;
    delta_method_.copy_gradient(i, gradient_);
    double degrees_of_freedom = infinity;
    for (const std::uint32_t j : gradient_.places()) {
      if (j >= first)
        degrees_of_freedom = std::fmin(degrees_of_freedom, declared[j - first].degrees_of_freedom);
    }
    if (estimand.lower || estimand.upper) continue;
    set_wald_interval(estimates[i], estimand.domain,
                      delta_method_.degrees_of_freedom(i, degrees_of_freedom), critical_value);
  }
  delta_method_.copy_p_values(estimates);
}

}  // namespace thetahat::fit
