#include "inference/posterior/pareto_smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

namespace thetahat::posterior {
namespace {

constexpr std::size_t shortest_smoothed_tail = 5;
/// Log ratios that are this close are equal but for rounding.
constexpr double same_log_ratio = 1e-12;

struct GeneralizedPareto {
  double k, scale;

  double quantile(double p) const { return scale * std::expm1(-k * std::log1p(-p)) / k; }
};

/// The estimate of Zhang and Stephens (2009), from sorted values: the posterior mean of -k/scale on
/// a grid. Then k is drawn toward 0.5, as by 10 more values.
GeneralizedPareto fit_generalized_pareto(const std::vector<double>& x) {
  const auto n = static_cast<double>(x.size());
  const auto k_at = [&](double theta) {
    double sum = 0;
    for (const double value : x) sum += std::log1p(-theta * value);
    return sum / n;
  };
  const std::size_t points = 30 + static_cast<std::size_t>(std::sqrt(n));
  const double quartile = x[std::lround(n / 4) - 1];
  std::vector<double> thetas(points), heights(points);
  for (std::size_t j = 0; j < points; ++j) {
    const double place = static_cast<double>(points) / (static_cast<double>(j) + 0.5);
    thetas[j] = 1 / x.back() + (1 - std::sqrt(place)) / (3 * quartile);
    const double k = k_at(thetas[j]);
    heights[j] = n * (std::log(-thetas[j] / k) - k - 1);
  }
  const double top = std::ranges::max(heights);
  double total = 0, theta = 0;
  for (std::size_t j = 0; j < points; ++j) {
    total += std::exp(heights[j] - top);
    theta += std::exp(heights[j] - top) * thetas[j];
  }
  theta /= total;
  const double k = k_at(theta);
  return {std::isnan(k) ? infinity : (n * k + 10 * 0.5) / (n + 10), -k / theta};
}

/// Replaces the sorted log ratios above `cutoff` by their expected order statistics, none above the
/// greatest. Gives k.
double smooth_tail(std::span<double> tail, double cutoff) {
  if (tail.size() < shortest_smoothed_tail || tail.back() - tail.front() < same_log_ratio)
    return not_a_number;
  const double top = tail.back();
  const double floor = std::exp(cutoff - top);
  std::vector<double> excesses;
  for (const double log_ratio : tail) excesses.push_back(std::exp(log_ratio - top) - floor);
  const GeneralizedPareto fitted = fit_generalized_pareto(excesses);
  for (std::size_t i = 0; i < tail.size() && std::isfinite(fitted.k); ++i) {
    const double p = (static_cast<double>(i) + 0.5) / static_cast<double>(tail.size());
    tail[i] = top + std::min(std::log(fitted.quantile(p) + floor), 0.0);
  }
  return fitted.k;
}

}  // namespace

void LeftOutRow::LogSum::add(double term) {
  scaled = term > top ? scaled * std::exp(top - term) + 1 : scaled + std::exp(term - top);
  top = std::max(top, term);
}

double LeftOutRow::LogSum::value() const { return top + std::log(scaled); }

LeftOutRow::LeftOutRow(std::size_t draws) : room_(room_for(draws)) { largest_.reserve(room_); }

std::size_t LeftOutRow::room_for(std::size_t draws) {
  const auto count = static_cast<double>(draws);
  return 1 + static_cast<std::size_t>(std::ceil(std::min(0.2 * count, 3 * std::sqrt(count))));
}

/// An approximation may draw where the row is impossible, but the posterior has no mass there.
void LeftOutRow::add(double log_likelihood) {
  if (!std::isfinite(log_likelihood)) return;
  const double change = log_likelihood - mean_;
  mean_ += change / ++count_;
  squares_ += change * (log_likelihood - mean_);
  likelihoods_.add(log_likelihood);

  const double log_ratio = -log_likelihood;
  if (largest_.size() == room_) {
    if (log_ratio <= largest_.front()) return other_ratios_.add(log_ratio);
    other_ratios_.add(largest_.front());
    std::ranges::pop_heap(largest_, std::greater());
    largest_.pop_back();
  }
  largest_.push_back(log_ratio);
  std::ranges::push_heap(largest_, std::greater());
}

/// Outside the tail, each ratio times its likelihood is 1.
RowPrediction LeftOutRow::finish() {
  if (largest_.empty()) return {not_a_number, not_a_number, not_a_number, not_a_number};
  std::ranges::sort(largest_);
  std::vector<double> smoothed = largest_;
  const double k = smooth_tail(std::span(smoothed).subspan(1), largest_[0]);
  LogSum weights = other_ratios_;
  double weighted_likelihoods = count_ - static_cast<double>(largest_.size());
  for (std::size_t i = 0; i < smoothed.size(); ++i) {
    weights.add(smoothed[i]);
    weighted_likelihoods += std::exp(smoothed[i] - largest_[i]);
  }
  return {std::log(weighted_likelihoods) - weights.value(), likelihoods_.value() - std::log(count_),
          count_ > 1 ? squares_ / (count_ - 1) : 0, k};
}

}  // namespace thetahat::posterior
