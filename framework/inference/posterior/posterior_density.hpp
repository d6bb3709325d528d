// The log posterior of the coordinates: likelihood, prior and Jacobian in one evaluation.
#pragma once

#include <memory>
#include <vector>

#include "inference/posterior/partial_noncentring.hpp"
#include "inference/posterior/trial_values.hpp"
#include "modelling/model/constraints/parameter_tables.hpp"
#include "modelling/model/model.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::posterior {

class PosteriorDensity {
 public:
  PosteriorDensity(Graph& graph, graph::Evaluator& evaluator, const model::Model& model,
                   model::Transform& transform);

  /// For a new data set, whose coordinates are the plain ones.
  void begin() { is_noncentred_ = false; }

  std::size_t dimension() const { return transform_.dimension(); }

  // As log_posterior, to_parameters and decouple in th_model. Each leaves the point's parameters in
  // the evaluator.
  double evaluate(const double* point, double* gradient, double* hessian);
  void to_parameters(const double* point);
  bool noncentre(double* point);

  // As in th_prior.
  const std::vector<std::uint8_t>& prior_kinds() const { return prior_kinds_; }
  std::vector<double> trial_values(const double* point, std::size_t coordinate, std::size_t room);

  /// The point of the evaluator's parameters, which it spoils.
  void from_parameters(double* point);
  /// The log likelihood and log prior at the evaluator's parameters.
  double log_joint() { return sum_.evaluate(nullptr, nullptr); }

  const std::vector<const th_parameter*>& parameters() const { return parameters_.tables(); }
  /// Brings the tables' bounds up to date.
  void describe_bounds() { parameters_.take_bounds(transform_); }

  std::size_t evaluations() const { return evaluations_; }

 private:
  Graph& graph_;
  graph::Evaluator& evaluator_;
  const model::Model& model_;
  model::Transform& transform_;
  graph::SumOfTerms sum_;
  std::unique_ptr<PartialNoncentring> noncentring_;
  std::unique_ptr<graph::SumOfTerms> noncentred_sum_;  ///< without the terms that it has itself
  TrialValues trial_values_;
  std::vector<std::uint8_t> prior_kinds_;
  bool is_noncentred_ = false;
  std::size_t evaluations_ = 0;
  std::vector<double> gradient_, hessian_;  ///< by the parameters
  model::ParameterTables parameters_;
};

}  // namespace thetahat::posterior
