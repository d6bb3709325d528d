#include "study/measures/estimand_tally.hpp"

#include <cmath>
#include <limits>

namespace thetahat::measures {
namespace {

/// a - b, where an infinity is at no distance from itself. NaN would drop the replication unseen.
double difference(double a, double b) {
  const double gap = a - b;
  return std::isnan(gap) && a == b ? 0 : gap;
}

}  // namespace

EstimandTally::EstimandTally(const store::EstimandEntry& estimand, std::size_t place)
    : place_(place),
      null_value_(estimand.null_value),
      aims_at_interval_(estimand.has_interval),
      is_check_(estimand.is_check),
      least_variance_(estimand.least_variance) {}

void EstimandTally::add(const store::Block& chunk, UsableFits& fits) {
  const auto estimate = chunk.column(place_, store::EstimandField::estimate);
  const auto se = chunk.column(place_, store::EstimandField::se);
  const auto truth = chunk.column(place_, store::EstimandField::truth);

  note_truths(truth);
  estimates_.merge(Moments::of(fits.gather([=](std::size_t i) { return estimate[i]; })));
  const auto errors = fits.gather([=](std::size_t i) { return difference(estimate[i], truth[i]); });
  errors_.merge(Moments::of(errors));
  squared_errors_.add(errors);
  squared_standard_errors_.add(fits.gather([=](std::size_t i) { return se[i]; }));
  is_check_ ? add_checks(chunk, fits) : add_intervals(chunk, fits);
}

// Failed fits count here: whether the truth is fixed is a fact about the scenario.
void EstimandTally::note_truths(std::span<const double> truths) {
  if (truth_varies_) return;
  if (store::is_constant(truths)) truths = truths.first(1);
  for (const double truth : truths) {
    if (std::isnan(truth)) continue;
    if (!first_truth_) first_truth_ = truth;
    if (truth != *first_truth_) truth_varies_ = true;
  }
}

// A fit without an interval neither covers nor rejects, yet stays in the denominator: leaving out
// the hard data sets would flatter the method. Ends that are in the wrong order are no interval.
void EstimandTally::add_intervals(const store::Block& chunk, UsableFits& fits) {
  const auto lower = chunk.column(place_, store::EstimandField::lower);
  const auto upper = chunk.column(place_, store::EstimandField::upper);
  const auto truth = chunk.column(place_, store::EstimandField::truth);

  std::uint64_t with_truth = 0, covering = 0, holding_null = 0;
  const auto widths = fits.gather([&](std::size_t i) {
    // `&` in place of `and` spares a branch that no processor can predict.
    const auto holds = [&](double value) {
      return int{lower[i] <= value} & int{value <= upper[i]};
    };
    with_truth += std::isnan(truth[i]) ? 0 : 1;
    covering += holds(truth[i]);
    holding_null += holds(null_value_);
    return lower[i] <= upper[i] ? difference(upper[i], lower[i])
                                : std::numeric_limits<double>::quiet_NaN();
  });
  widths_.merge(Moments::of(widths));
  fits_ += fits.count();
  fits_with_truth_ += with_truth;
  covering_ += covering;
  rejecting_ += widths.size() - holding_null;
}

/// A check rejects the model where the observed statistic is outside the range of its replicates.
void EstimandTally::add_checks(const store::Block& chunk, UsableFits& fits) {
  const auto observed = chunk.column(place_, store::EstimandField::estimate);
  const auto lower = chunk.column(place_, store::EstimandField::lower);
  const auto upper = chunk.column(place_, store::EstimandField::upper);
  widths_.merge(Moments::of(fits.gather([&](std::size_t i) {
    if (observed[i] < lower[i] || observed[i] > upper[i]) ++rejecting_;
    return difference(upper[i], lower[i]);
  })));
  fits_ += fits.count();
}

std::optional<double> EstimandTally::fixed_truth() const {
  return truth_varies_ ? std::nullopt : first_truth_;
}

void EstimandTally::list_point_measures(std::vector<Measure>& measures) const {
  measures.push_back({"mean", estimates_.mean()});
  const Figure bias = errors_.mean();
  if (first_truth_) measures.push_back({"bias", bias});
  const std::optional<double> truth = fixed_truth();
  if (truth && *truth != 0 && std::isfinite(*truth)) {
    measures.push_back(
        {"relative_bias", {bias.value / *truth, bias.mcse / std::abs(*truth), bias.replications}});
  }

  // With a fixed truth the errors have the estimates' variance, and subtracting could round.
  const Moments& spread = truth_varies_ ? errors_ : estimates_;
  measures.push_back({"variance", spread.variance()});
  measures.push_back({"empirical_se", spread.standard_deviation()});
  if (first_truth_) {
    measures.push_back({"mse", squared_errors_.mean()});
    measures.push_back({"rmse", squared_errors_.root_mean()});
  }
  if (squared_standard_errors_.count() > 0) {
    measures.push_back({"model_se", squared_standard_errors_.root_mean()});
  }
}

void EstimandTally::list_interval_measures(std::vector<Measure>& measures) const {
  if (first_truth_) measures.push_back({"coverage", proportion(covering_, fits_with_truth_)});
  measures.push_back({"width", widths_.mean()});
  measures.push_back({"rejection", proportion(rejecting_, fits_)});
  measures.push_back({"no_interval", proportion(fits_ - widths_.count(), fits_)});
}

EstimandPerformance EstimandTally::performance() const {
  constexpr std::uint64_t many = 1000;
  constexpr double dominant_fraction = 0.05;
  EstimandPerformance result;
  list_point_measures(result.measures);
  if (aims_at_interval_ || widths_.count() > 0) list_interval_measures(result.measures);
  if (least_variance_) {
    const Figure mse = squared_errors_.mean();
    const double efficiency = *least_variance_ / mse.value;
    result.measures.push_back(
        {"efficiency", {efficiency, efficiency * mse.mcse / mse.value, mse.replications}});
  }
  result.fixed_truth = fixed_truth();
  result.variance_in_doubt =
      squared_errors_.count() >= many && squared_errors_.largest_fraction() > dominant_fraction;
  return result;
}

}  // namespace thetahat::measures
