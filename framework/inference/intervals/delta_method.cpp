#include "inference/intervals/delta_method.hpp"

#include <algorithm>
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
    for (const Node part : {estimand.value, estimand.se, estimand.lower, estimand.upper,
                            estimand.influence, estimand.df, estimand.p_value}) {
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
                take(estimand.influence),
                take(estimand.df),
                take(estimand.p_value),
                {},
                estimand.is_parameter && partials[i].size() > 1};
    for (const auto& [parameter, derivative] : partials[i])
      entry.gradient.push_back({parameter->index, take(derivative)});
    entries_.push_back(std::move(entry));
  }
}

double DeltaMethod::product_of(const Entry& a, const Entry& b,
                               const solve::Covariance& covariance) const {
  const std::size_t size = evaluator_.parameters().size();
  double sum = 0;
  for (const Derivative& first : a.gradient) {
    for (const Derivative& second : b.gradient) {
      if (*first.value == 0 || *second.value == 0) continue;
      const double shared = covariance.matrix[first.parameter * size + second.parameter];
      if (a.is_centred && first.parameter == second.parameter && std::isnan(shared)) continue;
      sum += *first.value * shared * *second.value;
    }
  }
  return sum;
}

double DeltaMethod::variance_of(std::size_t estimand, const solve::Covariance& covariance) const {
  const Entry& entry = entries_[estimand];
  if (entry.gradient.empty()) return not_a_number;
  double variance = product_of(entry, entry, covariance);
  // An intercept that is pinned with all its coefficients has nothing left.
  if (entry.is_centred && variance == 0 &&
      std::ranges::all_of(entry.gradient, [&](const Derivative& each) {
        return std::isnan(covariance.matrix[each.parameter * (evaluator_.parameters().size() + 1)]);
      })) {
    return not_a_number;
  }
  // The sum of a simplex has a variance of 0, less rounding error.
  if (covariance.root.empty() || std::isnan(variance)) return variance < 0 ? 0 : variance;

  variance = 0;
  for (std::size_t row = 0; row < covariance.root.size(); row += evaluator_.parameters().size()) {
    double change = 0;
    for (const Derivative& each : entry.gradient) {
      if (*each.value != 0) change += *each.value * covariance.root[row + each.parameter];
    }
    variance += change * change;
  }
  return variance;
}

void DeltaMethod::compute(std::span<const double> parameters, const solve::Covariance& covariance,
                          Estimate* estimates) {
  sdk::copy_few(parameters.data(), parameters.size(), evaluator_.parameters().data());
  tape_->run();
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    Estimate& estimate = estimates[i] = {*entry.value};
    estimate.se = entry.se != nullptr ? *entry.se : std::sqrt(variance_of(i, covariance));
    if (entry.lower == nullptr && entry.upper == nullptr) continue;
    estimate.lower = entry.lower != nullptr ? *entry.lower : -infinity;
    estimate.upper = entry.upper != nullptr ? *entry.upper : infinity;
  }
}

void DeltaMethod::copy_p_values(Estimate* estimates) const {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const double* const p_value = entries_[i].p_value;
    if (p_value == nullptr) continue;
    // Twice a tail can pass 1.
    estimates[i].p_value = *p_value >= 0 ? std::min(*p_value, 1.0) : not_a_number;
    estimates[i].degrees_of_freedom = degrees_of_freedom(i, estimates[i].degrees_of_freedom);
  }
}

void DeltaMethod::copy_gradient(std::size_t estimand, model::SparseVector& gradient) const {
  gradient.clear();
  for (const Derivative& each : entries_[estimand].gradient) {
    if (*each.value != 0) gradient.add(each.parameter, *each.value);
  }
}

std::vector<double> DeltaMethod::covariance_of(std::size_t count,
                                               const solve::Covariance& covariance) const {
  std::vector<double> matrix(count * count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      matrix[i * count + j] = matrix[j * count + i] =
          product_of(entries_[i], entries_[j], covariance);
  }
  return matrix;
}

}  // namespace thetahat::intervals
