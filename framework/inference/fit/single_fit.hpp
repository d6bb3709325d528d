// One method, fitted to one data set after another.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "inference/fit/conclusion.hpp"
#include "inference/fit/fit.hpp"
#include "inference/fit/method.hpp"
#include "inference/fit/model_adapter.hpp"
#include "inference/fit/plain_values.hpp"
#include "inference/solve/solver.hpp"

namespace thetahat::procedures {
class Bootstrap;
}
namespace thetahat::posterior {
class Posterior;
}
namespace thetahat::intervals {
class Profiler;
class Sandwich;
}  // namespace thetahat::intervals
namespace thetahat::fit {

/// What an estimator says of itself when it is prepared.
struct Declarations {
  std::vector<std::string> estimands;
  std::vector<std::string> diagnostics;
  std::uint32_t answers = 0;  ///< TH_PREDICT questions
};

class Fitter {
 public:
  /// Throws a PluginError if the estimator or optimizer refuses the method.
  Fitter(Graph& graph, graph::Evaluator& evaluator, Method method);
  ~Fitter();

  const Method& method() const { return method_; }
  /// The estimands that the estimator gives as plain values.
  const std::vector<std::string>& declared() const { return declared_.estimands; }
  const std::vector<std::string>& diagnostics() const { return declared_.diagnostics; }

  /// To the evaluator's current data. Unless something is wrong with them, it allocates nothing.
  const Fit& fit();

  /// Where each estimand's truth will be at each fit, for a posterior's `truth_cdf`.
  void set_truths(std::vector<const double*> truths) { truths_ = std::move(truths); }
  /// Of the last fit, even one that did not converge. Null unless it gave a posterior.
  posterior::Posterior* posterior() const { return has_posterior_ ? posterior_.get() : nullptr; }

  // For a method with a prediction.
  bool can_predict() const { return can_predict_; }
  /// The working parameters of the last fit, short of any infinite edge.
  const std::vector<double>& fitted_parameters() const { return fitted_parameters_; }
  /// The TH_PREDICT questions that the estimator answers for itself.
  std::uint32_t answers() const { return declared_.answers; }
  /// Throws a PluginError if the estimator fails.
  void predict(const th_query& query);

 private:
  void run_estimator(double rounding_share);
  void retry_with_sharper_corners();
  void take(const th_result& result);
  void take_posterior(const th_posterior& posterior, bool is_one_mode);
  void estimate();
  void prepare_to_predict();
  void fail(Status status, std::string message);

  // In fitter_optimum.cpp.
  void take_closed_form();
  void take_optimum(const th_objective& objective);
  void take_evaluation(const th_objective& objective);
  void conclude();
  void withhold_spoilt_errors();
  void go_to_edges();
  void examine_rows();
  void profile(const th_result& result);

  Graph& graph_;
  graph::Evaluator& evaluator_;
  Method method_;
  DataChecker checker_;
  graph::Tape& total_weight_;
  LentModel lent_;
  std::unique_ptr<solve::Judge> judge_;
  std::unique_ptr<posterior::Posterior> posterior_;
  std::unique_ptr<intervals::DeltaMethod> delta_method_;
  std::unique_ptr<intervals::Sandwich> sandwich_;
  std::unique_ptr<intervals::Profiler> profiler_;
  std::unique_ptr<procedures::Bootstrap> bootstrap_;
  graph::Tape* tails_ = nullptr;
  graph::Tape* unexplained_shares_ = nullptr;
  LentData lent_data_;
  Declarations declared_;
  std::unique_ptr<void, void (*)(void*)> state_;
  Conclusion conclusion_;

  std::vector<double> point_, gradient_, covariance_;
  PlainValues plain_values_;
  /// Roots of the coordinates' and the parameters' covariance, if the fit gave them.
  std::vector<double> point_root_, root_;
  std::vector<double> optimum_;  ///< `point_`, short of its infinite edges
  std::vector<solve::Edge> edges_;
  Fit fit_;
  std::vector<double> fitted_parameters_;
  std::vector<const double*> truths_;
  bool can_predict_ = false;
  bool has_posterior_ = false;
};

}  // namespace thetahat::fit
