// The predictive distribution of a batch of new rows.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "inference/fit/single_fit.hpp"
#include "inference/posterior/normal_points.hpp"
#include "modelling/model/prediction.hpp"

namespace thetahat::predict {

/// Every array that it takes or gives has a number for each row of the batch.
class Forecast {
 public:
  static constexpr std::size_t most_rows = 2048;

  /// `fitted` is the fitter's evaluator.
  Forecast(const model::Prediction& prediction, fit::Fitter& fitter, graph::Evaluator& fitted);

  /// For a new fit.
  void begin();

  /// Takes these rows of `data`. A column that `data` lacks must not be asked about.
  void load(const graph::DataSet& data, std::span<const std::uint32_t> rows);

  const model::Prediction& prediction() const { return prediction_; }
  std::size_t rows() const { return data_.rows; }

  bool has_posterior() const { return points_ != nullptr; }
  /// Whether all rows have the same distribution.
  bool is_same_for_all() const { return is_same_for_all_; }
  /// Leaves out all rows but the first `count`, or takes them back.
  void set_rows(std::size_t count);

  /// A node of the prediction's. It is valid until the next call.
  const double* evaluate(Node node);

  /// A TH_PREDICT question, of a target without levels.
  void ask(std::uint32_t question, const double* at, double* answers);

  /// Values that hold all of the probability, or all but 10^-12 of it for counts; and the log
  /// probability of each. Counts that spread too widely give none.
  struct Outcomes {
    std::vector<double> values;
    std::vector<std::vector<double>> log_probabilities;
  };
  const Outcomes& outcomes();

  /// The user's own loss. It is valid until the next call.
  const double* loss(Node loss, const double* decisions, const double* truths, std::size_t count);

 private:
  numerics::Buffer& extra(model::Prediction::Extra which) {
    return buffers_[prediction_.slot_of(which)];
  }
  graph::Tape& tape_of(Node node);
  void set_at(const double* at);
  void list_counts();
  void normalise();

  // In forecast_posterior.cpp.
  using Numbers = std::vector<double>;
  void go_to_point(std::size_t which);
  /// For each of the tape's first results, the log of the posterior mean of exp(sign * result).
  std::vector<Numbers> log_means(graph::Tape& tape, std::size_t results, double sign = 1);
  Numbers mean_of(Node node);
  Numbers variances();
  Numbers quantiles(const double* probabilities);

  const model::Prediction& prediction_;
  fit::Fitter& fitter_;
  graph::Evaluator& fitted_;
  graph::Tape& frozen_;
  std::vector<numerics::Buffer> buffers_;  ///< by slot; empty for one that is not read
  graph::DataSet data_;
  graph::Evaluator evaluator_;
  std::map<Node, graph::Tape*, graph::ById> tapes_;
  graph::Tape *log_probabilities_, *inputs_;
  bool is_same_for_all_;
  bool is_repeat_ = false;
  bool has_outcomes_ = false;
  const posterior::WeightedPoints* points_ = nullptr;  ///< of the posterior, if there is one
  Numbers averaged_;
  Outcomes outcomes_;
  std::vector<double> at_;
  std::vector<const double*> input_columns_;
};

}  // namespace thetahat::predict
