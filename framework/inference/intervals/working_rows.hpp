// The rows of the weighted regression that a generalised linear model or a curve is, near its fit
// (McCullagh and Nelder 1989, section 2.5). With a row's mean m and variance v, its working row is
// x = (dm/db) / sqrt(v), and its Pearson residual r = (y - m) / sqrt(v).
//
// The *coefficients* b are the parameters whose score is x r in every row. They are found by
// comparing the two, so a plugin's family needs to declare nothing.
#pragma once

#include <span>
#include <vector>

#include "inference/solve/solution.hpp"
#include "modelling/model/outcome_moments.hpp"
#include "modelling/model/row_scores.hpp"

namespace thetahat::intervals {

class WorkingRows {
 public:
  WorkingRows(graph::Evaluator& evaluator, const model::OutcomeMoments& moments);

  /// `scores` must be loaded at the same parameters. One that `covariance` holds on a bound is no
  /// coefficient.
  void load(std::span<const double> parameters, const model::RowScores& scores,
            const solve::Covariance& covariance);

  const std::vector<std::uint32_t>& coefficients() const { return coefficients_; }
  bool is_coefficient(std::size_t parameter) const { return is_coefficient_[parameter] != 0; }
  /// How many free parameters the mean depends on.
  std::size_t mean_parameter_count() const { return mean_parameter_count_; }
  /// The weighted sum of the squares of r.
  double pearson_statistic() const { return pearson_statistic_; }

  /// Adds `factor` times a row's x.
  void add_row(std::size_t row, double factor, model::SparseVector& sum);

 private:
  /// 1 / sqrt(v), or 0 for a row that the fit is certain of.
  double precision_root(std::size_t row) const;

  model::RowGradients mean_;
  const double *residuals_, *variances_;
  model::SparseVector row_, gap_;
  std::vector<std::uint32_t> coefficients_;
  std::vector<char> is_coefficient_;
  std::size_t mean_parameter_count_ = 0;
  double pearson_statistic_ = 0;
};

}  // namespace thetahat::intervals
