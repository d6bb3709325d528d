#include "inference/predict/normal_approximation.hpp"

#include <algorithm>
#include <cmath>

#include "inference/intervals/estimate.hpp"

namespace thetahat::predict {

NormalApproximation::NormalApproximation(const FitError& error)
    : error_(error), rows_(error.values.size()) {
  const std::size_t size = rows_.size();
  for (std::uint32_t i = 0; i < size; ++i) {
    if (error.covariance == nullptr) {
      rows_[i].push_back({i, not_a_number});
      continue;
    }
    for (std::uint32_t j = 0; j < size; ++j) {
      const double value = error.covariance->matrix[i * size + j];
      const bool is_held = i == j && std::isnan(value) && error.has_active_bounds;
      if (is_held) held_.push_back(i);
      if (value != 0 && !is_held) rows_[i].push_back({j, value});
    }
  }
}

bool NormalApproximation::reads_held_parameter(const model::SparseVector& gradient) const {
  return std::ranges::any_of(held_, [&](std::uint32_t j) { return gradient[j] != 0; });
}

void NormalApproximation::multiply(const model::SparseVector& gradient,
                                   model::SparseVector& product) const {
  product.clear();
  for (const std::uint32_t i : gradient.places()) {
    if (gradient[i] == 0) continue;
    for (const Entry& entry : rows_[i]) product.add(entry.column, entry.value * gradient[i]);
  }
}

std::vector<double> NormalApproximation::moved(const model::SparseVector& change,
                                               double factor) const {
  std::vector<double> values(error_.values.begin(), error_.values.end());
  for (const std::uint32_t j : change.places()) {
    const graph::Bounds bounds = error_.parameters[j].bounds;
    const double step = intervals::unconstrained_error({values[j], factor * change[j]}, bounds);
    values[j] = intervals::constrained(intervals::unconstrained(values[j], bounds) + step, bounds);
  }
  return values;
}

double inner_product(const model::SparseVector& a, const model::SparseVector& b) {
  double sum = 0;
  for (const std::uint32_t i : a.places()) {
    if (a[i] != 0 && b[i] != 0) sum += a[i] * b[i];
  }
  return sum;
}

}  // namespace thetahat::predict
