// A method's log likelihood, log prior and log posterior on the current data, as functions of
// unconstrained coordinates; and a point to start from.
#pragma once

#include <memory>
#include <vector>

#include "inference/fit/method.hpp"
#include "inference/marginal/marginal_likelihood.hpp"
#include "inference/posterior/posterior_density.hpp"
#include "inference/solve/model_structure.hpp"
#include "inference/solve/running_off.hpp"

namespace thetahat::fit {

class ModelFunctions {
 public:
  /// `method` must outlive it.
  ModelFunctions(Graph& graph, graph::Evaluator& evaluator, const Method& method);
  ModelFunctions(const ModelFunctions&) = delete;
  ModelFunctions& operator=(const ModelFunctions&) = delete;

  /// For a new fit.
  void begin();
  /// Gives the coordinates their meaning on the current data, where a support can tighten the
  /// bounds. A closed form needs none of that, so it waits until it is asked for.
  void load_bounds() {
    if (!has_bounds_) compute_bounds();
  }
  /// A feasible point if it can find one, from the user's starts and the data.
  void find_start(double* point);

  graph::Evaluator& evaluator() { return structure_.evaluator; }
  model::Transform& transform() { return transform_; }
  const solve::Kinks& kinks() const { return kinks_; }
  const solve::ModelStructure& structure() const { return structure_; }

  solve::RunningOff& running_off() { return running_off_; }

  /// What stands behind the log likelihood of a model with random effects; else null.
  marginal::MarginalLikelihood* marginal() { return marginal_.get(); }

  // These need the bounds to be loaded.
  model::LogDensity& log_likelihood() { return log_likelihood_; }
  model::LogDensity& log_prior() { return log_prior_; }
  /// Minus the log prior's Hessian by the parameters.
  std::vector<double> prior_precision(std::span<const double> parameters);
  /// Null unless the estimator gives a posterior.
  posterior::PosteriorDensity* log_posterior() { return log_posterior_.get(); }

  std::size_t evaluations() const {
    return log_likelihood_.evaluations() + (log_posterior_ ? log_posterior_->evaluations() : 0);
  }

 private:
  void compute_bounds();
  double log_height(const double* point);
  void open_gap(std::size_t coordinate, int side, double* point);
  bool is_feasible(const double* point, bool with_derivatives);
  void scatter_until_feasible(double* point);

  const Method& method_;
  model::Transform transform_;
  solve::Kinks kinks_;
  model::LogDensity log_likelihood_, log_prior_;
  std::unique_ptr<marginal::MarginalLikelihood> marginal_;
  std::unique_ptr<posterior::PosteriorDensity> log_posterior_;
  solve::ModelStructure structure_;
  solve::RunningOff running_off_{structure_};

  std::unique_ptr<graph::SumOfTerms> prior_by_parameters_;  ///< made when it is first needed
  graph::Tape* starts_ = nullptr;  ///< the starts, then the lower bounds, then the upper
  bool has_bounds_ = false;
  std::vector<double> start_, gradient_, hessian_;
};

}  // namespace thetahat::fit
