// From an estimator's th_posterior to each estimand's summary and the evidence.
#pragma once

#include <span>
#include <vector>

#include "inference/posterior/transport.hpp"

namespace thetahat::posterior {

class Posterior {
 public:
  /// Without `quotes_values`, its remarks have no numbers that differ from fit to fit.
  Posterior(graph::Evaluator& evaluator, const model::Model& model,
            const std::vector<model::Estimand>& estimands, PosteriorDensity& density,
            bool quotes_values);

  /// Sets the first estimates. `truths` has one for each estimand, or is empty. `is_one_mode` if
  /// the table covers just one labelling of a mixture's components. The table must last for as long
  /// as the functions below are asked.
  Findings summarise(const th_posterior& table, double level, std::span<const double* const> truths,
                     bool is_one_mode, std::span<intervals::Estimate> estimates);

  bool is_sampled() const { return table_->transport == nullptr; }
  /// The working parameters: a sampler's draws, or some thousands of weighted points.
  const WeightedPoints& points();
  /// Likewise with equal weights. They last until the next call.
  const WeightedPoints& unweighted_points();
  /// Of the first `count` estimands, over those points.
  std::vector<double> covariance_of(std::size_t count);
  /// As draws_attachment has them, without the checks; or nothing if there is no sampler.
  std::vector<double> draws() const;

 private:
  void judge_approximation(std::span<const intervals::Estimate> estimates, Findings& findings);
  double log_evidence_from(double log_integral);
  void find_evidence_by_bridge(Findings& findings);

  graph::Evaluator& evaluator_;
  PosteriorDensity& density_;
  Relabelling relabelling_;
  EstimandValues values_;
  Transport transport_;
  bool quotes_values_;
  graph::Tape* prior_mass_ = nullptr;  ///< null unless the prior is proper

  const th_posterior* table_ = nullptr;
  WeightedPoints points_;  ///< empty until they are asked for
  WeightedPoints unweighted_points_;
  std::vector<double> draws_;  ///< each estimand's, one after another
};

}  // namespace thetahat::posterior
