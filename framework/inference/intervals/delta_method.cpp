#include "inference/intervals/delta_method.hpp"

#include <cmath>

#include "modelling/graph/derivatives.hpp"

namespace thetahat::intervals {

void set_interval(Estimate& estimate, graph::Bounds domain, double z) {
  const double x = estimate.value;
  const double reach = z * estimate.se;
  const double above = x - domain.lower;
  const double below = domain.upper - x;
  if (domain.is_whole_line() || !(above > 0 && below > 0)) {
    estimate.lower = x - reach;
    estimate.upper = x + reach;
    return;
  }
  const double factor = std::exp(reach / above + reach / below);
  if (below == infinity) {
    estimate.lower = domain.lower + above / factor;
    estimate.upper = domain.lower + above * factor;
  } else if (above == infinity) {
    estimate.lower = domain.upper - below * factor;
    estimate.upper = domain.upper - below / factor;
  } else {
    const double width = domain.upper - domain.lower;
    estimate.lower = domain.lower + width / (1 + below / above * factor);
    estimate.upper = domain.lower + width / (1 + below / above / factor);
  }
}

DeltaMethod::DeltaMethod(graph::Evaluator& evaluator, const std::vector<model::Estimand>& estimands)
    : parameter_count_(evaluator.parameters().size()) {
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
    for (const auto& [parameter, slope] : partials[i])
      entry.slopes.push_back({parameter->index, take(slope)});
    entries_.push_back(std::move(entry));
  }
}

double DeltaMethod::variance_from(std::span<const double> root, const Entry& entry) const {
  double variance = 0;
  for (std::size_t first = 0; first < root.size(); first += parameter_count_) {
    double change = 0;
    for (const Slope& slope : entry.slopes) {
      if (*slope.value != 0) change += *slope.value * root[first + slope.parameter];
    }
    variance += change * change;
  }
  return variance;
}

void DeltaMethod::compute(std::span<const double> covariance, std::span<const double> root,
                          double z, Estimate* estimates) {
  tape_->run();
  for (const Entry& entry : entries_) {
    Estimate& estimate = *estimates++ = {*entry.value};
    double variance = entry.slopes.empty() ? not_a_number : 0;
    for (const Slope& first : entry.slopes) {
      for (const Slope& second : entry.slopes) {
        if (*first.value == 0 || *second.value == 0) continue;
        const double shared = covariance[first.parameter * parameter_count_ + second.parameter];
        if (entry.is_centred && &first == &second && std::isnan(shared)) continue;
        variance += *first.value * shared * *second.value;
      }
    }
    if (!root.empty() && !std::isnan(variance)) variance = variance_from(root, entry);
    // A sum of shares has a variance of 0, less rounding.
    estimate.se = entry.se != nullptr ? *entry.se : std::sqrt(variance < 0 ? 0 : variance);
    if (entry.lower == nullptr && entry.upper == nullptr) {
      if (!(estimate.se >= 0 && std::isfinite(estimate.value))) continue;
      estimate.lower = estimate.value - z * estimate.se;
      estimate.upper = estimate.value + z * estimate.se;
      if (!entry.domain.is_whole_line()) set_interval(estimate, entry.domain, z);
    } else {
      estimate.lower = entry.lower != nullptr ? *entry.lower : -infinity;
      estimate.upper = entry.upper != nullptr ? *entry.upper : infinity;
    }
  }
}

}  // namespace thetahat::intervals
