#include "inference/procedures/bootstrapped.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/numerics/hash.hpp"
#include "base/os/tasks.hpp"

namespace thetahat::procedures {
namespace {

/// Resamples that cannot be fitted are seldom typical, so with more than this share of them the
/// rest would mislead.
constexpr double most_failures = 0.1;

/// The value at place (B + 1) p, from 1, among B sorted ones.
double percentile(const std::vector<double>& sorted, double p) {
  const auto count = static_cast<double>(sorted.size());
  const double place = std::clamp((count + 1) * p - 1, 0.0, count - 1);
  const double low = sorted[static_cast<std::size_t>(std::floor(place))];
  const double high = sorted[static_cast<std::size_t>(std::ceil(place))];
  if (std::isinf(low) || std::isinf(high)) return p < 0.5 ? low : high;
  return std::lerp(low, high, place - std::floor(place));
}

double standard_deviation(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  double shift = 0;
  for (const double value : values) shift += (value - values[0]) / count;
  double squares = 0;
  for (const double value : values) squares += std::pow(value - values[0] - shift, 2);
  return std::sqrt(squares / (count - 1));
}

/// z0: the normal quantile of the share of resamples below the estimate. Ties count half, and a
/// difference of rounding is a tie.
double median_bias(const std::vector<double>& sorted, double estimate) {
  const double spread = percentile(sorted, 0.9) - percentile(sorted, 0.1);
  const double slack = std::isfinite(spread) ? 1e-7 * spread : 0;
  const auto below = std::ranges::lower_bound(sorted, estimate - slack) - sorted.begin();
  const auto up_to = std::ranges::upper_bound(sorted, estimate + slack) - sorted.begin();
  return numerics::normal_quantile(static_cast<double>(below + up_to) / 2 /
                                   static_cast<double>(sorted.size()));
}

numerics::RandomStream resampling_stream(numerics::RandomStream of_data) {
  return {numerics::hash64(fmt::format("bootstrap {} {}", of_data.key, of_data.replication)), 0};
}

}  // namespace

Bootstrap::Bootstrap(Graph& graph, graph::Evaluator& evaluator, const fit::Method& method)
    : original_(evaluator),
      method_(method),
      resampling_(*method.resampling),
      resampler_(std::max<std::size_t>(evaluator.data().capacity, 1)),
      simulated_(evaluator.data()),
      simulator_(simulated_, evaluator.parameters().size()),
      outcomes_(&simulator_.compile(resampling_.outcomes)),
      data_(evaluator.data()),
      evaluator_(data_, evaluator.parameters().size()) {
  const auto or_nothing = [&](Node column) { return column ? column : graph.constant(0); };
  grouping_ = &evaluator.compile(Nodes{or_nothing(method.weights), or_nothing(method.cluster)});

  data_.columns.resize(resampling_.first_slot);
  if (resampling_.outcomes.empty()) data_.columns.push_back(resampler_.weights());
  for (std::size_t k = 0; k < resampling_.outcomes.size(); ++k) {
    data_.columns.push_back(outcomes_->result(k));
  }
  fitter_ = std::make_unique<fit::Fitter>(graph, evaluator_, resampling_.method);
}

const fit::Fit& Bootstrap::refit() {
  evaluator_.data_changed();
  return fitter_->fit();
}

std::string Bootstrap::set_intervals(std::vector<intervals::Estimate>& estimates) {
  for (intervals::Estimate& estimate : estimates) estimate = {estimate.value};
  data_.rows = simulated_.rows = original_.data().rows;
  std::ranges::copy(original_.parameters(), simulator_.parameters().begin());
  if (resampling_.outcomes.empty()) {
    grouping_->run();
    resampler_.begin(data_.rows, method_.weights ? grouping_->result(0) : nullptr,
                     method_.cluster ? grouping_->result(1) : nullptr);
    if (resampler_.unit_count() < 2) {
      return "a bootstrap needs at least two rows or clusters, and weights count as rows";
    }
  }

  const numerics::RandomStream stream = resampling_stream(original_.data().stream);
  draws_.resize(estimates.size());
  const std::size_t failures = collect(stream);
  std::string note = failures == 0
                         ? ""
                         : fmt::format("{} of {} resamples had no usable fit (the first: {})",
                                       failures, resampling_.count, name_of(first_failure_));
  accelerations_.assign(estimates.size(), 0);
  data_.stream = stream;  // Whichever resample this process fitted last.
  if (method_.interval == experiment::IntervalKind::bca) find_accelerations(estimates, stream);
  bool has_all = true;
  for (std::size_t i = 0; i < estimates.size(); ++i) has_all &= summarise(i, estimates[i]);
  if (has_all) return note;
  return note.empty() ? "the resamples give no interval for some estimands"
                      : note + ", which is too many for an interval";
}

std::size_t Bootstrap::collect(numerics::RandomStream stream) {
  // Each resample's estimates, and then its status.
  const std::size_t width = draws_.size() + 1;
  std::vector<double> results(resampling_.count * width);
  const auto fit_resample = [&](std::size_t resample, std::span<double> output) {
    data_.stream = simulated_.stream = {stream.key, static_cast<std::uint32_t>(resample)};
    if (resampling_.outcomes.empty()) {
      resampler_.draw(data_.stream);
    } else {
      simulator_.data_changed();
      outcomes_->run();
    }
    const fit::Fit& fit = refit();
    std::ranges::transform(fit.estimates, output.begin(), &intervals::Estimate::value);
    output.back() = static_cast<double>(fit.status);
  };
  // Copies of this process could not share its one conversation with a program.
  if (fit::runs_a_program(*method_.estimator)) {
    for (std::size_t k = 0; k < resampling_.count; ++k)
      fit_resample(k, {&results[k * width], width});
  } else {
    os::run_tasks(resampling_.count, results, fit_resample);
  }

  for (std::vector<double>& draws : draws_) draws.clear();
  std::size_t failures = 0;
  for (std::size_t first = 0; first < results.size(); first += width) {
    const auto status = static_cast<Status>(results[first + width - 1]);
    if (!usable(status) && failures++ == 0) first_failure_ = status;
    for (std::size_t i = 0; i < draws_.size(); ++i) {
      if (!std::isnan(results[first + i])) draws_[i].push_back(results[first + i]);
    }
  }
  return failures;
}

/// a = sum(U^3) / (6 sum(U^2)^1.5), where U is a unit's jackknife influence, less their mean.
void Bootstrap::find_accelerations(const std::vector<intervals::Estimate>& estimates,
                                   numerics::RandomStream stream) {
  std::vector<std::array<double, 4>> power_sums(estimates.size());
  const std::size_t omissions =
      resampler_.plan_omissions(std::max<std::size_t>(resampling_.count, 1000), stream);
  for (std::size_t which = 0; which < omissions; ++which) {
    const auto [size, multiplicity] = resampler_.omit(which);
    if (size == 0) continue;
    const fit::Fit& fit = refit();
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      const double influence = (estimates[i].value - fit.estimates[i].value) / size;
      if (!std::isfinite(influence)) continue;
      for (int k = 0; k < 4; ++k) power_sums[i][k] += multiplicity * std::pow(influence, k);
    }
  }
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const auto [count, first, second, third] = power_sums[i];
    const double mean = first / count;
    const double squares = second - mean * first;
    const double cubes = third - 3 * mean * second + 2 * mean * mean * first;
    accelerations_[i] = squares > 1e-12 * second ? cubes / (6 * std::pow(squares, 1.5)) : 0;
  }
}

bool Bootstrap::summarise(std::size_t estimand, intervals::Estimate& estimate) {
  std::vector<double>& draws = draws_[estimand];
  if (std::isnan(estimate.value)) return true;
  if (static_cast<double>(draws.size()) <
      (1 - most_failures) * static_cast<double>(resampling_.count)) {
    return false;
  }
  std::ranges::sort(draws);
  estimate.se = standard_deviation(draws);

  const double z0 =
      method_.interval == experiment::IntervalKind::bca ? median_bias(draws, estimate.value) : 0;
  if (!std::isfinite(z0)) return false;
  const auto end = [&](double z) {
    const double room = 1 - accelerations_[estimand] * (z0 + z);
    return percentile(draws, room > 0     ? numerics::normal_cdf(z0 + (z0 + z) / room)
                             : z0 + z > 0 ? 1
                                          : 0);
  };
  const double z = -numerics::normal_quantile((1 - method_.level) / 2);
  estimate.lower = end(-z);
  estimate.upper = end(z);
  return true;
}

}  // namespace thetahat::procedures
