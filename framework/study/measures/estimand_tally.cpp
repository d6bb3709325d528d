#include "study/measures/estimand_tally.hpp"

#include <cmath>

#include <utility>

namespace thetahat::measures {

EstimandTally::EstimandTally(const store::EstimandEntry& estimand, std::size_t place,
                             bool puts_off_order)
    : entry_(estimand), place_(place), is_order_put_off_(puts_off_order) {}

void EstimandTally::add(const store::Block& chunk, UsableFits& fits) {
  if (entry_.is_test) return add_tests(chunk);
  note_truths(chunk.column(place_, store::EstimandField::truth));
  const auto values_of = [&](store::EstimandField field) {
    return present(copied(fits.column(place_, field), fits.room()));
  };
  estimates_.merge(Moments::of(values_of(store::EstimandField::estimate)));
  const std::span<double> errors = errors_of(fits);
  errors_.merge(Moments::of(errors));
  if (!is_order_put_off_) median_tally_.add(errors);
  squared_errors_.add(errors);
  squared_standard_errors_.add(values_of(store::EstimandField::se));
  entry_.is_check ? add_checks(fits) : add_intervals(fits);
  if (!is_order_put_off_ && widths_.count() > 0) add_ends(fits);
}

std::span<double> EstimandTally::errors_of(UsableFits& fits) const {
  return present(differences(fits.column(place_, store::EstimandField::estimate),
                             fits.column(place_, store::EstimandField::truth), fits.room()));
}

void EstimandTally::add_ends(UsableFits& fits) {
  const Column lower = fits.column(place_, store::EstimandField::lower);
  const Column upper = fits.column(place_, store::EstimandField::upper);
  const auto ends = [&](Column end, std::span<double> room) {
    if (&centred() == &errors_)
      end = differences(end, fits.column(place_, store::EstimandField::truth), room);
    return present(where_ordered(lower, upper, end, room));
  };
  holding_tally_.add(ends(lower, fits.room()), ends(upper, fits.second_room()), centred().mean());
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

void EstimandTally::add_again(UsableFits& fits) {
  if (!median_) median_tally_.add(errors_of(fits));
  if (!holding_mean_) add_ends(fits);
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
void EstimandTally::add_intervals(UsableFits& fits) {
  const Column lower = fits.column(place_, store::EstimandField::lower);
  const Column upper = fits.column(place_, store::EstimandField::upper);
  const Column truth = fits.column(place_, store::EstimandField::truth);
  const Column widths =
      present(where_ordered(lower, upper, differences(upper, lower, fits.room()), fits.room()));
  widths_.merge(Moments::of(widths));
  fits_ += fits.count();
  fits_with_truth_ += count_present(truth);
  covering_ += count_holding(lower, upper, truth);
  rejecting_ += widths.size() - count_holding(lower, upper, entry_.null_value);

  // Where a p-value was given, it decides in place of the interval.
  const Column p_value = fits.column(place_, store::EstimandField::p_value);
  if (entry_.size == 0 || count_present(p_value) == 0) return;
  for (std::size_t i = 0; i < fits.count(); ++i) {
    if (std::isnan(p_value[i])) continue;
    ++with_p_value_;
    if (entry_.rejects(p_value[i])) ++rejecting_;
    if (lower[i] <= upper[i] && !(lower[i] <= entry_.null_value && entry_.null_value <= upper[i]))
      --rejecting_;
  }
}

/// A check rejects the model where the observed statistic is outside the range of its replicates.
void EstimandTally::add_checks(UsableFits& fits) {
  const Column observed = fits.column(place_, store::EstimandField::estimate);
  const Column lower = fits.column(place_, store::EstimandField::lower);
  const Column upper = fits.column(place_, store::EstimandField::upper);
  for (std::size_t i = 0; i < fits.count(); ++i) {
    if (observed[i] < lower[i] || observed[i] > upper[i]) ++rejecting_;
  }
  widths_.merge(Moments::of(present(differences(upper, lower, fits.room()))));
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
