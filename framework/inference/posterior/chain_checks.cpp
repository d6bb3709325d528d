#include "inference/posterior/chain_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/numerics/special.hpp"

namespace thetahat::posterior {

double sample_quantile(std::span<const double> sorted, double p) {
  const double place = p * static_cast<double>(sorted.size() - 1);
  const double low = sorted[static_cast<std::size_t>(std::floor(place))];
  const double high = sorted[static_cast<std::size_t>(std::ceil(place))];
  if (low == high || std::isinf(low) || std::isinf(high)) return p < 0.5 ? low : high;
  return std::lerp(low, high, place - std::floor(place));
}

ChainChecker::ChainChecker(std::size_t chains, std::size_t length)
    : chains_(chains), length_(length), half_(length / 2), halves_(2 * chains * half_) {
  scores_.assign(2 * halves_.size(), not_a_number);
}

ChainFigures ChainChecker::check(std::span<const double> draws) {
  order_.clear();
  for (std::size_t k = 0; k < 2 * chains_; ++k) {
    const std::size_t first = k / 2 * length_ + (k % 2 == 0 ? 0 : length_ - half_);
    for (std::size_t i = 0; i < half_; ++i) order_.emplace_back(draws[first + i], order_.size());
  }
  std::ranges::sort(order_, {}, &std::pair<double, std::size_t>::first);
  sorted_.clear();
  for (const auto& [value, place] : order_) sorted_.push_back(value);
  for (std::size_t k = 0; k < chains_ && length_ % 2 == 1; ++k) {
    const double middle = draws[k * length_ + half_];
    sorted_.insert(std::ranges::lower_bound(sorted_, middle), middle);
  }
  if (half_ < 3 || sorted_.front() == sorted_.back())
    return {not_a_number, not_a_number, not_a_number};

  ChainFigures figures{.tail_ess = infinity};
  for (const double p : {0.05, 0.95}) {
    const double quantile = sample_quantile(sorted_, p);
    for (const auto& [value, place] : order_) halves_[place] = value <= quantile ? 1 : 0;
    figures.tail_ess = std::fmin(figures.tail_ess, effective_size());
  }
  if (figures.tail_ess == infinity) figures.tail_ess = not_a_number;
  take_scores(false);
  figures.rhat = rhat();
  take_scores(false);
  figures.bulk_ess = effective_size();
  take_scores(true);
  figures.rhat = std::fmax(figures.rhat, rhat());
  return figures;
}

/// Folding spoils `order_`: the distances fall and then rise, so they are merged and not sorted.
void ChainChecker::take_scores(bool is_folded) {
  if (is_folded) {
    const double median = sample_quantile(sorted_, 0.5);
    const auto turn =
        std::ranges::partition_point(order_, [&](auto x) { return x.first < median; });
    for (auto& [value, place] : order_) value = value == median ? 0 : std::abs(value - median);
    std::reverse(order_.begin(), turn);
    std::inplace_merge(order_.begin(), turn, order_.end(),
                       [](auto a, auto b) { return a.first < b.first; });
  }
  const auto count = static_cast<double>(order_.size());
  for (std::size_t first = 0, end = 0; first < order_.size(); first = end) {
    while (end < order_.size() && order_[end].first == order_[first].first) ++end;
    double& score = scores_[first + end - 1];
    const double rank = static_cast<double>(first + end + 1) / 2;
    if (std::isnan(score)) score = numerics::normal_quantile((rank - 0.375) / (count + 0.25));
    for (std::size_t i = first; i < end; ++i) halves_[order_[i].second] = score;
  }
}

/// Takes each half's mean from it, and gives the variance of those means.
double ChainChecker::centre_halves() {
  double sum = 0;
  double squares = 0;
  for (std::size_t first = 0; first < halves_.size(); first += half_) {
    const std::span half(&halves_[first], half_);
    const double mean = std::accumulate(half.begin(), half.end(), 0.0) / static_cast<double>(half_);
    for (double& value : half) value -= mean;
    sum += mean;
    squares += mean * mean;
  }
  const auto count = static_cast<double>(2 * chains_);
  return std::max(squares - sum * sum / count, 0.0) / (count - 1);
}

double ChainChecker::autocovariance(std::size_t lag) const {
  double sum = 0;
  for (std::size_t first = 0; first < halves_.size(); first += half_) {
    const double* const half = &halves_[first];
    sum = std::inner_product(half + lag, half + half_, half, sum);
  }
  return sum / static_cast<double>(halves_.size());
}

double ChainChecker::rhat() {
  const double between = centre_halves();
  const double within = autocovariance(0);
  const auto n = static_cast<double>(half_);
  return std::sqrt((within + between) / (within * n / (n - 1)));
}

/// Geyer's initial monotone sequence: sums of pairs of autocorrelations, while they stay positive.
double ChainChecker::effective_size() {
  const double between = centre_halves();
  const auto n = static_cast<double>(half_);
  const double within = autocovariance(0) * n / (n - 1);
  const double total = within * (n - 1) / n + between;
  if (!(total > 0)) return not_a_number;
  const auto correlation = [&](std::size_t lag) {
    return lag == 0 ? 1 : 1 - (within - autocovariance(lag)) / total;
  };

  double time = -1;
  double least_pair = infinity;
  for (std::size_t lag = 0;; lag += 2) {
    const double even = correlation(lag);
    const double pair = even + correlation(lag + 1);
    if (!(pair > 0) || lag + 5 >= half_) {
      time += pair >= 0 ? even : std::max(even, 0.0);
      break;
    }
    least_pair = std::min(least_pair, pair);
    time += 2 * least_pair;
  }
  const auto count = static_cast<double>(halves_.size());
  return count / std::max(time, 1 / std::log10(count));
}

}  // namespace thetahat::posterior
