// The distribution of a target in a batch of new rows: the fitted model's, the posterior
// predictive, or the estimator's own.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "inference/predict/normal_approximation.hpp"
#include "inference/predict/posterior_predictive.hpp"

namespace thetahat::predict {

class Describer;

/// An estimator that predicts for itself.
struct OwnPredictions {
  std::uint32_t questions = 0;  ///< the TH_PREDICT questions that it answers
  /// Throws a PluginError if the estimator fails.
  std::function<void(const th_query&)> answer;
};

/// Every array that it takes or gives has a number for each row of the batch.
class PredictiveDistribution {
 public:
  /// `fitted` has the rows that were fitted.
  PredictiveDistribution(const model::Prediction& prediction, graph::Evaluator& fitted,
                         OwnPredictions own);

  ~PredictiveDistribution();

  /// For a new fit. `points` is null without a posterior. `effects` must last as `points` do.
  void begin(const FitError& fit_error, const posterior::WeightedPoints* points,
             const marginal::FittedEffects& effects);

  const FitError& fit_error() const { return fit_error_; }
  const posterior::WeightedPoints* posterior_points() const { return points_; }
  /// Made when it is first asked for.
  Describer& describer();

  // As RowBatch's.
  void load(const graph::DataSet& data, std::span<const std::uint32_t> rows);
  void set_rows(std::size_t count);
  std::size_t rows() const { return batch_.rows(); }
  const model::Prediction& prediction() const { return batch_.prediction(); }

  bool has_posterior() const { return posterior_.has_value(); }
  /// Whether all rows have the same distribution.
  bool is_same_for_all() const { return is_same_for_all_; }

  /// A node of the prediction's. It is valid until the next call.
  const double* evaluate(Node node);

  /// Whether `ask` takes this TH_PREDICT question.
  bool answers(std::uint32_t question) const {
    return prediction().source != model::Prediction::Source::estimator ||
           (own_.questions & question) != 0;
  }
  /// Of a target without levels.
  void ask(std::uint32_t question, const double* at, double* answers);

  /// Values that hold all of the probability, or all but 10^-12 of it for counts; and the log
  /// probability of each. Counts that spread too widely give none.
  struct OutcomeTable {
    std::vector<double> values;
    std::vector<Numbers> log_probabilities;
  };
  const OutcomeTable& outcomes();

  /// The user's own loss, for `count` pairs. It is valid until the next call.
  const double* loss(Node loss, const double* decisions, const double* truths, std::size_t count);

 private:
  std::vector<double> likely_counts();

  graph::Evaluator& fitted_;
  RowBatch batch_;
  OwnPredictions own_;
  std::optional<PosteriorPredictive> posterior_;
  graph::Tape &log_probabilities_, &inputs_;
  std::vector<const double*> input_columns_;
  bool is_same_for_all_;

  std::unique_ptr<Describer> describer_;

  FitError fit_error_;
  const posterior::WeightedPoints* points_ = nullptr;
  const marginal::FittedEffects* effects_ = nullptr;
  posterior::WeightedPoints with_normals_;  ///< for new levels

  // Of the rows that are loaded.
  bool is_repeat_ = false;
  bool has_outcomes_ = false;
  OutcomeTable outcomes_;
  Numbers averaged_;
};

}  // namespace thetahat::predict
