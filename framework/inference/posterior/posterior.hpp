// From an estimator's th_posterior to each estimand's figures, the evidence and a status.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "inference/fit/fit.hpp"
#include "inference/fit/method.hpp"
#include "inference/posterior/chain_checks.hpp"
#include "inference/posterior/normal_points.hpp"
#include "inference/posterior/relabelling.hpp"
#include "inference/posterior/summaries.hpp"

namespace thetahat::posterior {

class Posterior {
 public:
  Posterior(graph::Evaluator& evaluator, const fit::Method& method, PosteriorDensity& density,
            std::size_t dimension);

  /// Fills in `fit`. `truths` has one for each estimand, or is empty. `is_one_mode` if the table
  /// covers just one of the orders in which a mixture's components could come.
  void summarise(const th_posterior& table, std::span<const double* const> truths, bool is_one_mode,
                 fit::Fit& fit);

  // The rest speak of the last fit.

  /// The working parameters: a sampler's draws, or some thousands of weighted points.
  const WeightedPoints& points();
  /// As draws_attachment has them, or nothing if there is no sampler.
  std::vector<double> draws() const;

 private:
  using Values = std::vector<double>;

  /// Puts the parameters of a point in the evaluator, with any mixture in order.
  void go_to(const double* point);
  void go_to_normals(const double* normals);
  double value_of(std::size_t estimand) const { return *values_[estimand]; }
  FigureRequest request_for(std::size_t estimand) const;
  const WeightedPoints& normals(std::size_t count);
  void set_evidence(double log_integral, fit::Fit& fit);

  // In posterior_chains.cpp.
  void summarise_chains(fit::Fit& fit);
  void judge_chains(const std::vector<ChainFigures>& figures, fit::Fit& fit) const;
  void bridge(fit::Fit& fit);

  // In posterior_transport.cpp.
  void summarise_transport(fit::Fit& fit);
  std::vector<Values> steepest_directions(const std::vector<std::size_t>& estimands);
  std::optional<intervals::Estimate> along_ridge(std::size_t estimand, const Values& direction);
  void over_points(std::span<const std::size_t> estimands, fit::Fit& fit);

  graph::Evaluator& evaluator_;
  const fit::Method& method_;
  PosteriorDensity& density_;
  ComponentOrder order_;
  graph::Tape *estimands_, *prior_mass_ = nullptr;
  std::vector<const double*> values_;
  std::map<std::size_t, WeightedPoints> normals_;  ///< by their count
  Values point_, normal_;

  const th_posterior* table_ = nullptr;
  std::span<const double* const> truths_;
  WeightedPoints points_;  ///< empty until they are asked for
  Values draws_;           ///< each estimand's, one after another
};

}  // namespace thetahat::posterior
