// A method that predicts: tuned by cross-validation, fitted, and then judged on old and new rows.
#pragma once

#include <memory>
#include <vector>

#include "inference/procedures/predictor.hpp"
#include "study/plan/method_plan.hpp"

namespace thetahat::procedures {

class Learner {
 public:
  /// `fresh` has the rows of `[predict] rows`, and is null without them.
  Learner(const plan::MethodPlan& plan, const graph::DataSet& data, const graph::DataSet* fresh);

  /// To the data as they are now. The tuned values come after the other estimates.
  const fit::Fit& fit();

  // As a Fitter's, of the fit to all rows.
  void set_truths(std::vector<const double*> truths) { truths_ = std::move(truths); }
  posterior::Posterior* posterior() const {
    return chosen_ != nullptr ? chosen_->fitter().posterior() : nullptr;
  }

  /// That fit. Null if there is none.
  Predictor* chosen() const { return chosen_; }

  /// Those of Learning::scores, for the last fit. NaN for none.
  const std::vector<double>& scores() const { return scores_; }
  /// Empty unless Learning::keeps_predictions.
  std::vector<double>& predictions() { return predictions_; }

 private:
  /// Rows to fit: a weight for each, 0 for one that is left out.
  using Weights = std::vector<double>;

  Predictor& whole(std::size_t candidate);
  Predictor& fit_part(std::size_t candidate, const Weights& weights);
  /// Calls `visit(training weights, held-out cases)` for each fold, until it gives false.
  template <class Visitor>
  bool for_each_fold(const Weights& weights, std::size_t folds, const char* purpose, Visitor visit);
  /// The candidate with the least risk by cross-validation, or none if none has one.
  std::optional<std::size_t> choose(const Weights& weights);
  void judge(Predictor& predictor, const Weights& weights);
  void test(Predictor& predictor, const Cases& cases);
  void cross_validate(const Weights& weights);
  void note(const std::string& remark);

  const plan::MethodPlan& plan_;
  const plan::Learning& learning_;
  const graph::DataSet& data_;
  const graph::DataSet* fresh_;
  graph::DataSet given_;  ///< the new rows of a file
  numerics::Buffer part_weights_;
  graph::DataSet part_;  ///< `data_`, with those weights
  graph::Evaluator grouping_evaluator_;
  graph::Tape& grouping_;  ///< the weights, then the clusters
  std::vector<std::unique_ptr<Predictor>> wholes_, parts_;

  std::vector<const double*> truths_;
  Predictor* chosen_ = nullptr;
  fit::Fit fit_;
  std::vector<WeightedMean> test_risks_;
  std::vector<double> scores_, predictions_;
};

}  // namespace thetahat::procedures
