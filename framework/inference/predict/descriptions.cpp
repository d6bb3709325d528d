#include "inference/predict/descriptions.hpp"

#include <cmath>

#include "inference/predict/predictive_distribution.hpp"

namespace thetahat::predict {

Describer::Describer(PredictiveDistribution& predictive, graph::Evaluator& fitted)
    : predictive_(predictive) {
  const model::Prediction& prediction = predictive.prediction();
  if (prediction.source == model::Prediction::Source::model && prediction.effect_keys.empty())
    mean_errors_.emplace(prediction, fitted);
  if (prediction.averaged) intervals_.emplace(prediction, fitted);
}

void Describer::describe(const graph::DataSet& data, std::span<const std::uint32_t> rows,
                         double level, std::vector<Line>& lines) {
  const model::Prediction& prediction = predictive_.prediction();
  const bool is_one_for_all =
      !prediction.decision && !prediction.is_finite() && predictive_.is_same_for_all();
  const std::span<const std::uint32_t> distinct = is_one_for_all ? rows.first(1) : rows;
  predictive_.load(data, distinct);
  std::vector<Line> own = prediction.decision ? decisions()
                          : prediction.is_finite()
                              ? outcomes()
                              : numbers(level, !intervals_ && prediction.effect_keys.empty());
  if (mean_errors_) add_errors(data, distinct, level, own);
  if (is_one_for_all) own.resize(rows.size(), Line(own[0]));
  for (std::size_t i = 0; i < own.size(); ++i) own[i].row = rows[i / (own.size() / rows.size())];
  lines.insert(lines.end(), own.begin(), own.end());
}

std::vector<Line> Describer::decisions() {
  const double* const decisions = predictive_.evaluate(predictive_.prediction().decision);
  std::vector<Line> lines(predictive_.rows());
  for (std::size_t i = 0; i < lines.size(); ++i)
    (predictive_.prediction().is_text ? lines[i].outcome : lines[i].estimate) = decisions[i];
  return lines;
}

std::vector<Line> Describer::outcomes() {
  const std::vector<Numbers>& logs = predictive_.outcomes().log_probabilities;
  std::vector<Line> lines;
  for (std::size_t i = 0; i < predictive_.rows(); ++i) {
    for (std::size_t k = 0; k < logs.size(); ++k)
      lines.push_back({.outcome = static_cast<double>(k), .probability = std::exp(logs[k][i])});
  }
  return lines;
}

std::vector<Line> Describer::numbers(double level, bool with_ends) {
  std::vector<Line> lines(predictive_.rows());
  const auto ask = [&](double Line::*field, std::uint32_t question, double p = 0) {
    if (!predictive_.answers(question)) return;
    Numbers answers(lines.size(), not_a_number);
    predictive_.ask(question, Numbers(lines.size(), p).data(), answers.data());
    for (std::size_t i = 0; i < lines.size(); ++i) lines[i].*field = answers[i];
  };
  ask(&Line::estimate, TH_PREDICT_MEAN);
  ask(&Line::sd, TH_PREDICT_VARIANCE);
  for (Line& line : lines) line.sd = std::sqrt(line.sd);
  if (with_ends) {
    const double tail = (1 - level) / 2;
    ask(&Line::lower, TH_PREDICT_QUANTILE, tail);
    ask(&Line::upper, TH_PREDICT_QUANTILE, 1 - tail);
  }
  return lines;
}

void Describer::add_errors(const graph::DataSet& data, std::span<const std::uint32_t> rows,
                           double level, std::vector<Line>& lines) {
  const auto take = [&](const std::vector<intervals::Estimate>& means) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i].se = means[i].se;
      lines[i].mean_lower = means[i].lower;
      lines[i].mean_upper = means[i].upper;
    }
  };
  if (const posterior::WeightedPoints* points = predictive_.posterior_points())
    return take(mean_errors_.value().of(*points, data, rows, level));

  const FitError& error = predictive_.fit_error();
  const NormalApproximation approximation(error);
  take(mean_errors_.value().of(approximation, data, rows, level));
  if (error.dispersion) {
    for (Line& line : lines) {
      line.sd *= std::sqrt(*error.dispersion);
      line.lower = line.upper = not_a_number;
    }
  }
  // Only a normal is still of its family once its variance is multiplied.
  if (!intervals_ || (error.dispersion && !predictive_.prediction().is_normal)) return;
  const double scale_degrees_of_freedom =
      error.dispersion ? error.degrees_of_freedom : error.scale_degrees_of_freedom;
  if (predictive_.prediction().is_normal &&
      (error.dispersion || scale_degrees_of_freedom < infinity)) {
    // With one df for both, this is the textbook's t sqrt(s^2 + se^2).
    intervals::CriticalValue critical_value(level);
    const double of_scale = critical_value.on(scale_degrees_of_freedom);
    const double of_mean = critical_value.on(error.degrees_of_freedom);
    for (Line& line : lines) {
      const double margin = std::hypot(of_scale * line.sd, of_mean * line.se);
      line.lower = line.estimate - margin;
      line.upper = line.estimate + margin;
    }
    return;
  }
  const auto [lower, upper] = intervals_->of(approximation, data, rows, level);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i].lower = lower[i];
    lines[i].upper = upper[i];
  }
}

}  // namespace thetahat::predict
