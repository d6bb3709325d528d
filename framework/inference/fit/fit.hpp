// What one method makes of one data set.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/text/text.hpp"
#include "inference/intervals/estimate.hpp"
#include "inference/intervals/wald_test.hpp"
#include "inference/marginal/fitted_effects.hpp"
#include "inference/posterior/findings.hpp"
#include "inference/predict/line.hpp"
#include "inference/solve/solution.hpp"

namespace thetahat::graph {
class Evaluator;
}
namespace thetahat::marginal {
class MarginalLikelihood;
}
namespace thetahat::posterior {
class Posterior;
}
namespace thetahat::predict {
class PredictiveDistribution;
}

namespace thetahat::fit {

struct Method;

/// NaN stands for none. What it points to holds until its procedure fits again.
struct Fit {
  void note(const std::string& remark) { text::add_remark(message, remark); }

  void fail(Status failure, std::string why) {
    status = failure;
    message = std::move(why);
    log_evidence = not_a_number;
    std::ranges::fill(estimates, intervals::Estimate());
  }

  // What the tables show.
  Status status = Status::ok;
  std::string message;
  double rows = 0;
  double weight = 0;
  double sample_size = 0;  ///< see graph::Rows
  double free_parameters = not_a_number;
  double log_likelihood = not_a_number;
  double objective = not_a_number;
  double iterations = not_a_number;
  double evaluations = not_a_number;
  double log_evidence = not_a_number;
  posterior::SamplerChecks sampling;
  posterior::PredictiveDensity predictive_density;
  std::vector<double> replicates;  ///< of each predictive check in turn
  /// The method's estimands, those that its estimator declares, those derived from these, any tuned
  /// values, and its tests.
  std::vector<intervals::Estimate> estimates;
  std::vector<double> diagnostics;         ///< the estimator's own
  std::vector<double> risks;               ///< see procedures::Assessed
  std::vector<predict::Line> predictions;  ///< likewise
  /// Of the estimands that are parameters, if the context asks for it; else nothing.
  std::vector<double> parameter_covariance;
  marginal::FittedEffects effects;  ///< likewise, or if the method predicts

  // What a further step may build on. The parameters are the working ones: see model::Centring.
  const Method* method =
      nullptr;  ///< of the estimates: under tuning, the candidate that was chosen
  graph::Evaluator* evaluator = nullptr;  ///< has the rows that were fitted
  bool has_optimum = false;               ///< whether the next eight are set
  std::vector<double> parameters;
  /// `parameters`, but short of any infinite bound, so that rows can be evaluated.
  std::vector<double> finite_parameters;
  solve::Covariance covariance;
  solve::Covariance bread;                          ///< the inverse Hessian, if the method keeps it
  double degrees_of_freedom = infinity;             ///< the estimator's own
  double covariance_degrees_of_freedom = infinity;  ///< the least that any parameter has
  std::optional<double> dispersion;                 ///< under se = "dispersion"
  marginal::MarginalLikelihood* marginal = nullptr;       ///< if the model has one
  posterior::Posterior* posterior = nullptr;              ///< even of chains that did not converge
  predict::PredictiveDistribution* predictive = nullptr;  ///< null unless the fit can predict
  std::vector<intervals::Restrictions> restrictions;  ///< of each Wald test, if the fit is usable
  /// What the log likelihood tends to, if there is no maximum because parameters run off.
  double supremum = not_a_number;
  std::string tuning_remark;  ///< for the message of any fit that is made from this one
};

}  // namespace thetahat::fit
