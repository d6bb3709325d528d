// One method, fitted once to one data set after another. `attempt` shows the order of a fit.
#pragma once

#include <memory>

#include "inference/fit/late_estimates.hpp"
#include "inference/fit/own_sandwich.hpp"
#include "inference/fit/procedure.hpp"
#include "inference/fit/uncertainty.hpp"
#include "inference/posterior/leave_one_out.hpp"
#include "inference/posterior/predictive_checks.hpp"

namespace thetahat::fit {

class SingleFit final : public Procedure {
 public:
  /// `method` must outlive it. Throws a PluginError if the estimator or optimizer refuses.
  SingleFit(const Method& method, const Context& context);
  ~SingleFit() override;

  const Declarations& declared() const { return estimator_.declared(); }
  Estimator& estimator() { return estimator_; }

  /// Unless something is wrong with the data, a fit with one search and the default errors
  /// allocates nothing.
  const Fit& fit() override;

 private:
  void reset();
  bool has_valid_data();
  void attempt(double smoothing);
  Answer search(double smoothing);
  void attempt_with_less_smoothing();
  void summarise_posterior(const Answer& answer);
  void assess_posterior();
  void estimate_what_is_identified(Answer& answer);
  void test_wald_intervals();
  void estimate_declared();
  /// Null for one that the estimator declares.
  const model::Estimand* estimand_at(std::size_t place) const;
  void keep_covariance();
  void require_numbers();
  void prepare_to_predict();

  const Method& method_;
  Context context_;
  graph::Evaluator evaluator_;
  DataChecker checker_;
  graph::Tape& total_weight_;  ///< and the sample's size
  ModelFunctions functions_;
  ClosedForm closed_form_;
  solve::Solver solver_;
  solve::GlobalSearch global_search_;
  ModelServices services_;
  Estimator estimator_;
  Uncertainty uncertainty_;
  // Each of these is made when it is first needed.
  std::unique_ptr<posterior::Posterior> posterior_;
  std::unique_ptr<posterior::LeaveOneOut> leave_one_out_;
  std::unique_ptr<posterior::PredictiveChecks> checks_;
  std::unique_ptr<predict::PredictiveDistribution> predictive_;
  std::unique_ptr<OwnSandwich> own_sandwich_;
  std::unique_ptr<LateEstimates> late_;

  Optimum optimum_;
  Fit fit_;
};

/// Makes SingleFits of a method, which must outlive them.
ProcedureMaker single_fits_of(const Method& method);

}  // namespace thetahat::fit
