#include "study/measures/estimand_tally.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace thetahat::measures {
namespace {

/// a - b, where an infinity is at no distance from itself. NaN would drop the replication unseen.
double difference(double a, double b) {
  const double gap = a - b;
  return std::isnan(gap) && a == b ? 0 : gap;
}

}  // namespace

EstimandTally::EstimandTally(const store::EstimandEntry& estimand, std::size_t place,
                             bool puts_off_order)
    : entry_(estimand), place_(place), is_order_put_off_(puts_off_order) {}

void EstimandTally::add(const store::Block& chunk, UsableFits& fits) {
  if (entry_.is_test) return add_tests(chunk);
  const auto estimate = chunk.column(place_, store::EstimandField::estimate);
  const auto se = chunk.column(place_, store::EstimandField::se);
  const auto truth = chunk.column(place_, store::EstimandField::truth);

  note_truths(truth);
  estimates_.merge(Moments::of(fits.gather([=](std::size_t i) { return estimate[i]; })));
  const auto errors = fits.gather([=](std::size_t i) { return difference(estimate[i], truth[i]); });
  errors_.merge(Moments::of(errors));
  if (!is_order_put_off_) median_tally_.add(errors);
  squared_errors_.add(errors);
  squared_standard_errors_.add(fits.gather([=](std::size_t i) { return se[i]; }));
  entry_.is_check ? add_checks(chunk, fits) : add_intervals(chunk, fits);
  if (!is_order_put_off_ && widths_.count() > 0) add_ends(chunk, fits);
}

void EstimandTally::add_ends(const store::Block& chunk, UsableFits& fits) {
  const auto lower = chunk.column(place_, store::EstimandField::lower);
  const auto upper = chunk.column(place_, store::EstimandField::upper);
  const auto truth = chunk.column(place_, store::EstimandField::truth);
  const bool is_of_errors = &centred() == &errors_;
  const auto ends = [&](std::span<const double> end) {
    return [=](std::size_t i) {
      return !(lower[i] <= upper[i]) ? std::numeric_limits<double>::quiet_NaN()
             : is_of_errors          ? difference(end[i], truth[i])
                                     : end[i];
    };
  };
  const std::span<const double> lowers = fits.gather_apart(ends(lower));
  holding_tally_.add(lowers, fits.gather(ends(upper)), centred().mean());
}

bool EstimandTally::begin_another_pass() {
  if (!std::exchange(is_order_put_off_, false)) {
    if (!median_) median_ = median_tally_.median();
    if (!holding_mean_) holding_mean_ = holding_tally_.holding(centred().mean().value);
    median_tally_.restart();
  }
  holding_tally_.restart(centred().mean().value);
  return !entry_.is_test && !(median_ && holding_mean_);
}

void EstimandTally::add_again(const store::Block& chunk, UsableFits& fits) {
  const auto estimate = chunk.column(place_, store::EstimandField::estimate);
  const auto truth = chunk.column(place_, store::EstimandField::truth);
  if (!median_)
    median_tally_.add(
        fits.gather([=](std::size_t i) { return difference(estimate[i], truth[i]); }));
  if (!holding_mean_) add_ends(chunk, fits);
}

/// A likelihood ratio may stand though its fit has no maximum. As with intervals, a usable fit
/// without a p-value stays in the denominator.
void EstimandTally::add_tests(const store::Block& chunk) {
  const auto statuses = chunk.column(store::FitField::status);
  const auto p_values = chunk.column(place_, store::EstimandField::p_value);
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    fits_ += usable(static_cast<Status>(statuses[i])) || p_values[i] >= 0 ? 1 : 0;
    with_p_value_ += p_values[i] >= 0 ? 1 : 0;
    rejecting_ += entry_.rejects(p_values[i]) ? 1 : 0;
  }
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
    holding_null += holds(entry_.null_value);
    return lower[i] <= upper[i] ? difference(upper[i], lower[i])
                                : std::numeric_limits<double>::quiet_NaN();
  });
  widths_.merge(Moments::of(widths));
  fits_ += fits.count();
  fits_with_truth_ += with_truth;
  covering_ += covering;
  rejecting_ += widths.size() - holding_null;

  // Where a p-value was given, it decides in place of the interval.
  const auto p_value = chunk.column(place_, store::EstimandField::p_value);
  if (entry_.size == 0 || (std::isnan(p_value[0]) && store::is_constant(p_value))) return;
  with_p_value_ += fits.gather([&](std::size_t i) {
                         if (std::isnan(p_value[i])) return p_value[i];
                         rejecting_ += entry_.rejects(p_value[i]) ? 1 : 0;
                         rejecting_ -= lower[i] <= upper[i] && !(lower[i] <= entry_.null_value &&
                                                                 entry_.null_value <= upper[i])
                                           ? 1
                                           : 0;
                         return p_value[i];
                       })
                       .size();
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

  if (first_truth_ && median_) measures.push_back({"median_bias", *median_});
  // With a fixed truth the errors have the estimates' variance, and subtracting could round.
  const Moments& spread = truth_varies_ ? errors_ : estimates_;
  measures.push_back({"variance", spread.variance()});
  measures.push_back({"empirical_se", spread.standard_deviation()});
  if (first_truth_) {
    measures.push_back({"mse", squared_errors_.mean()});
    measures.push_back({"rmse", squared_errors_.root_mean()});
  }
  if (squared_standard_errors_.count() == 0) return;
  const Figure model = squared_standard_errors_.root_mean(),
               empirical = spread.standard_deviation();
  const double ratio = model.value / empirical.value;
  const double relative_variance = std::pow(model.mcse / model.value, 2) +
                                   0.5 / (static_cast<double>(empirical.replications) - 1);
  measures.push_back({"model_se", model});
  measures.push_back(
      {"relative_se_error", {ratio - 1, ratio * std::sqrt(relative_variance), model.replications}});
}

void EstimandTally::list_interval_measures(std::vector<Measure>& measures) const {
  if (first_truth_) measures.push_back({"coverage", proportion(covering_, fits_with_truth_)});
  if (holding_mean_ && !entry_.is_check)
    measures.push_back(
        {"bias_eliminated_coverage",
         proportion(*holding_mean_, &centred() == &errors_ ? fits_with_truth_ : fits_)});
  measures.push_back({"width", widths_.mean()});
  measures.push_back({"rejection", proportion(rejecting_, fits_)});
  measures.push_back({"no_interval", proportion(fits_ - widths_.count(), fits_)});
}

EstimandPerformance EstimandTally::performance() const {
  constexpr std::uint64_t many = 1000;
  constexpr double dominant_fraction = 0.05;
  EstimandPerformance result;
  if (entry_.is_test)
    return {.measures = {{"rejection", proportion(rejecting_, fits_)}},
            .without_p_value = fits_ - with_p_value_};
  list_point_measures(result.measures);
  if (entry_.has_interval || widths_.count() > 0) {
    list_interval_measures(result.measures);
  } else if (with_p_value_ > 0) {
    result.measures.push_back({"rejection", proportion(rejecting_, fits_)});
  }
  if (entry_.least_variance) {
    const Figure mse = squared_errors_.mean();
    const double efficiency = *entry_.least_variance / mse.value;
    result.measures.push_back(
        {"efficiency", {efficiency, efficiency * mse.mcse / mse.value, mse.replications}});
  }
  result.fixed_truth = fixed_truth();
  result.variance_in_doubt =
      squared_errors_.count() >= many && squared_errors_.largest_fraction() > dominant_fraction;
  return result;
}

}  // namespace thetahat::measures
