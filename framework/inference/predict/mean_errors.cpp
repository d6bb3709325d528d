#include "inference/predict/mean_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace thetahat::predict {
namespace {

/// The numbers that are held at once for a posterior's quantiles.
constexpr std::size_t most_held_values = 1 << 22;

using WeightedValue = std::pair<double, double>;

intervals::Estimate summarise(std::vector<WeightedValue>& values, double level) {
  double mean = 0, variance = 0;
  for (const auto& [value, weight] : values) mean += weight * value;
  if (!std::isfinite(mean)) return {};
  for (const auto& [value, weight] : values) variance += weight * (value - mean) * (value - mean);

  std::ranges::sort(values);
  const auto end_from = [tail = (1 - level) / 2](auto first, auto last) {
    for (double passed = first->second; passed < tail && first + 1 != last;)
      passed += (++first)->second;
    return first->first;
  };
  return {mean, std::sqrt(variance), end_from(values.begin(), values.end()),
          end_from(values.rbegin(), values.rend())};
}

}  // namespace

MeanErrors::MeanErrors(const model::Prediction& prediction, graph::Evaluator& fitted)
    : prediction_(prediction),
      nodes_(prediction.is_finite() ? prediction.log_probabilities : Nodes{prediction.mean}),
      batch_(prediction, fitted),
      single_(prediction, fitted),
      batch_tape_(batch_.compile(nodes_)),
      single_tape_(single_.compile(nodes_)),
      gradient_(fitted.parameters().size()),
      shared_(fitted.parameters().size()),
      direction_(fitted.parameters().size()) {}

std::vector<double> MeanErrors::values_in(const graph::Tape& tape, std::size_t row) const {
  if (!prediction_.is_finite()) return {tape.result(0)[row]};
  std::vector<double> values(prediction_.outcomes.size());
  for (std::size_t k = 0; k < nodes_.size(); ++k)
    values[k / prediction_.factors] += tape.result(k)[row];
  const double top = std::ranges::max(values);
  for (double& value : values) value = std::exp(value - top);
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= total;
  return values;
}

/// A probability p = exp(l) / sum(exp(l)) has the gradient p (l' - sum(p l')). The outcomes of a
/// row must come in order.
void MeanErrors::find_gradient(std::size_t row, std::size_t outcome,
                               const std::vector<double>& values) {
  gradient_.clear();
  if (!prediction_.is_finite()) return gradients_[0].add(row, 1, gradient_);
  if (outcome == 0) {
    shared_.clear();
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (values[k] > 0) gradients_[k].add(row, values[k], shared_);
    }
  }
  if (!(values[outcome] > 0)) return;
  gradients_[outcome].add(row, values[outcome], gradient_);
  for (const std::uint32_t j : shared_.places()) gradient_.add(j, -values[outcome] * shared_[j]);
}

/// Keeps the Wald interval where the value does not rise and fall along that line.
void MeanErrors::carry_back(const NormalApproximation& approximation, std::size_t outcome, double t,
                            intervals::Estimate& estimate) {
  const auto end = [&](double side) {
    single_.set_parameters(approximation.moved(direction_, side * t / estimate.se));
    single_tape_.run();
    return values_in(single_tape_, 0)[outcome];
  };
  const double lower = end(-1);
  const double upper = end(1);
  if (!(lower < estimate.value && estimate.value < upper)) return;
  estimate.lower = lower;
  estimate.upper = upper;
}

std::vector<intervals::Estimate> MeanErrors::of(const NormalApproximation& approximation,
                                                const graph::DataSet& data,
                                                std::span<const std::uint32_t> rows, double level) {
  const FitError& error = approximation.error();
  for (std::size_t k = gradients_.size(); k < nodes_.size(); ++k)
    gradients_.emplace_back(batch_.evaluator(), NodeSpan(nodes_).subspan(k, 1), NodeSpan());
  single_.begin(error.values);
  batch_.begin(error.values);
  batch_.load(data, rows);
  for (model::RowGradients& gradients : gradients_) gradients.compute_at(error.values);
  batch_tape_.run();
  std::vector<std::vector<double>> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = values_in(batch_tape_, i);

  const graph::Bounds domain = prediction_.is_finite() ? graph::Bounds{0, 1} : prediction_.support;
  // The probability of one of many counts has a peak, and is no link of anything.
  const bool has_link =
      prediction_.is_finite() ? prediction_.is_text || nodes_.size() == 2 : prediction_.has_link;
  intervals::CriticalValue critical_value(level);
  std::vector<intervals::Estimate> estimates;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (has_link) single_.load(data, rows.subspan(i, 1));
    for (std::size_t k = 0; k < values[i].size(); ++k) {
      intervals::Estimate& estimate = estimates.emplace_back(intervals::Estimate{values[i][k]});
      if (!std::isfinite(estimate.value)) continue;
      find_gradient(i, k, values[i]);
      if (approximation.reads_held_parameter(gradient_)) continue;
      approximation.multiply(gradient_, direction_);
      estimate.se = std::sqrt(std::abs(inner_product(gradient_, direction_)));
      set_wald_interval(estimate, domain, error.degrees_of_freedom, critical_value);
      if (has_link && estimate.se > 0)
        carry_back(approximation, k, critical_value.on(error.degrees_of_freedom), estimate);
    }
  }
  return estimates;
}

std::vector<intervals::Estimate> MeanErrors::of(const posterior::WeightedPoints& points,
                                                const graph::DataSet& data,
                                                std::span<const std::uint32_t> rows, double level) {
  const std::size_t outcomes = std::max<std::size_t>(prediction_.outcomes.size(), 1);
  const std::size_t step = std::max<std::size_t>(most_held_values / points.size() / outcomes, 1);
  std::vector<intervals::Estimate> estimates;
  batch_.begin({points[0], points.dimension});
  for (std::size_t first = 0; first < rows.size(); first += step) {
    batch_.load(data, rows.subspan(first, std::min(step, rows.size() - first)));
    std::vector<std::vector<WeightedValue>> values(batch_.rows() * outcomes);
    for (std::size_t which = 0; which < points.size(); ++which) {
      batch_.set_parameters({points[which], points.dimension});
      batch_tape_.run();
      for (std::size_t i = 0, place = 0; i < batch_.rows(); ++i) {
        for (const double value : values_in(batch_tape_, i))
          values[place++].emplace_back(value, points.weights[which]);
      }
    }
    for (std::vector<WeightedValue>& each : values) estimates.push_back(summarise(each, level));
  }
  return estimates;
}

}  // namespace thetahat::predict
