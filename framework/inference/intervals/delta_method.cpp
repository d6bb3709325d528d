#include "inference/intervals/delta_method.hpp"

#include <cmath>
#include <thetahat/sizes.hpp>

#include "modelling/graph/derivatives.hpp"

namespace thetahat::intervals {

DeltaMethod::DeltaMethod(graph::Evaluator& evaluator, const std::vector<model::Estimand>& estimands)
    : evaluator_(evaluator) {
  graph::Differentiator differentiator;
  std::vector<graph::Partials> partials;
  Nodes results;
  for (const model::Estimand& estimand : estimands) {
    for (const Node part : {estimand.value, estimand.se, estimand.lower, estimand.upper}) {
      if (part) results.push_back(part);
    }
    partials.push_back(estimand.se ? graph::Partials()
                                   : differentiator.by_parameter(estimand.value));
    for (const graph::Partial& partial : partials.back()) results.push_back(partial.value);
  }
  tape_ = &evaluator.compile(results);

  std::size_t next = 0;
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    const model::Estimand& estimand = estimands[i];
    const auto take = [&](Node part) {
      return part ? tape_->result(next++) + (part->is_vector() ? estimand.row : 0) : nullptr;
    };
    Entry entry{take(estimand.value),
                take(estimand.se),
                take(estimand.lower),
                take(estimand.upper),
                {},
                estimand.domain,
                estimand.is_parameter && partials[i].size() > 1};
    for (const auto& [parameter, derivative] : partials[i])
      entry.gradient.push_back({parameter->index, take(derivative)});
    entries_.push_back(std::move(entry));
  }
}

double DeltaMethod::variance_of(const Entry& entry, const solve::Covariance& covariance) const {
  const std::size_t size = evaluator_.parameters().size();
  double variance = entry.gradient.empty() ? not_a_number : 0;
  for (const Derivative& first : entry.gradient) {
    for (const Derivative& second : entry.gradient) {
      if (*first.value == 0 || *second.value == 0) continue;
      const double shared = covariance.matrix[first.parameter * size + second.parameter];
      if (entry.is_centred && &first == &second && std::isnan(shared)) continue;
      variance += *first.value * shared * *second.value;
    }
  }
  if (covariance.root.empty() || std::isnan(variance)) return variance;

  variance = 0;
  for (std::size_t row = 0; row < covariance.root.size(); row += size) {
    double change = 0;
    for (const Derivative& each : entry.gradient) {
      if (*each.value != 0) change += *each.value * covariance.root[row + each.parameter];
    }
    variance += change * change;
  }
  return variance;
}

void DeltaMethod::compute(std::span<const double> parameters, const solve::Covariance& covariance,
                          double critical_value, Estimate* estimates) {
  sdk::copy_few(parameters.data(), parameters.size(), evaluator_.parameters().data());
  tape_->run();
  for (const Entry& entry : entries_) {
    Estimate& estimate = *estimates++ = {*entry.value};
    const double variance = variance_of(entry, covariance);
    // The sum of a simplex has a variance of 0, less rounding error.
    estimate.se = entry.se != nullptr ? *entry.se : std::sqrt(variance < 0 ? 0 : variance);
    if (entry.lower != nullptr || entry.upper != nullptr) {
      estimate.lower = entry.lower != nullptr ? *entry.lower : -infinity;
      estimate.upper = entry.upper != nullptr ? *entry.upper : infinity;
    } else if (estimate.se >= 0 && std::isfinite(estimate.value)) {
      set_wald_interval(estimate, entry.domain, critical_value);
    }
  }
}

}  // namespace thetahat::intervals
