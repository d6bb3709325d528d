#include "study/measures/order_measures.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::measures {
namespace {

/// A window reaches so many standard errors to each side of the estimate so far.
constexpr double window_errors = 6;

/// How many ranks that is for a median, with some to spare in a short series.
double ranks_within(std::uint64_t count) {
  return window_errors * std::sqrt(static_cast<double>(count)) / 2 + 32;
}

}  // namespace

double MedianTally::memory_for(std::uint64_t count) {
  return std::min(static_cast<double>(count), 4 * ranks_within(count));
}

void MedianTally::add(std::span<const double> values) {
  window_.add(values);
  const auto reach = static_cast<std::uint64_t>(reach_ * ranks_within(window_.count()));
  const std::uint64_t middle = window_.count() / 2;
  if (window_.size() <= 4 * reach) return;
  const std::optional<double> lower = window_.value_at(middle - reach),
                              upper = window_.value_at(middle + reach);
  window_.narrow(lower.value_or(-INFINITY), upper.value_or(INFINITY));
}

std::optional<Figure> MedianTally::median() const {
  constexpr double z = 1.96;
  const std::uint64_t count = window_.count();
  if (count == 0) return Figure{NAN, NAN, 0};
  const auto n = static_cast<double>(count);
  const auto outside =
      static_cast<std::uint64_t>(std::max(std::round((n + 1) / 2 - z * std::sqrt(n) / 2), 1.0)) - 1;
  const std::optional<double> lower = window_.value_at(outside),
                              upper = window_.value_at(count - 1 - outside);
  const std::optional<double> left = window_.value_at((count - 1) / 2),
                              right = window_.value_at(count / 2);
  if (!lower || !upper || !left || !right) return std::nullopt;
  return Figure{*left / 2 + *right / 2, count > 1 ? (*upper - *lower) / (2 * z) : NAN, count};
}

void HoldingTally::add(std::span<const double> lower, std::span<const double> upper,
                       const Figure& mean_so_far) {
  lower_.add(lower);
  upper_.add(upper);
  const auto is_large = [&](double multiple) {
    return static_cast<double>(lower_.size() + upper_.size()) >
           multiple * ranks_within(lower_.count());
  };
  if (!is_large(4)) return;
  const auto narrow = [&](double centre, double reach) {
    for (Window* ends : {&lower_, &upper_}) ends->narrow(centre - reach, centre + reach);
  };
  if (std::isfinite(mean_so_far.value + mean_so_far.mcse))
    narrow(mean_so_far.value, window_errors * mean_so_far.mcse);
  // The mean of estimates with long tails does not settle, and then only another pass will do.
  if (is_large(3)) narrow(0, 0);
}

std::optional<std::uint64_t> HoldingTally::holding(double mean) const {
  if (std::isnan(mean)) return 0;
  const std::optional<std::uint64_t> begun = lower_.count_below(mean, true),
                                     ended = upper_.count_below(mean, false);
  return begun && ended ? std::optional(*begun - *ended) : std::nullopt;
}

void HoldingTally::restart(double mean) {
  lower_ = {};
  if (!std::isnan(mean)) lower_.narrow(mean, mean);
  upper_ = lower_;
}

}  // namespace thetahat::measures
