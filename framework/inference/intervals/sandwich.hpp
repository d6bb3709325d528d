// Standard errors that hold though the model is wrong (Huber 1967, White 1982). A unit with the
// score s moves the parameters by B s, for the *bread* B, which is the model's own covariance. So
// their covariance is B (sum of s s') B'.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/intervals/leverage.hpp"
#include "inference/intervals/working_rows.hpp"

namespace thetahat::intervals {

class Sandwich {
 public:
  struct Options {
    /// Whether it allows for few units. If not, it is HC0 or CR0.
    bool is_corrected = false;
    /// With these the correction is for leverage. Without, it is G / (G - 1) for G units.
    WorkingRows* working_rows = nullptr;
  };

  /// `scores` must outlive it.
  Sandwich(model::RowScores& scores, Options options) : scores_(scores), options_(options) {}

  /// For a new fit, with the model's own covariance. False if there are too few units.
  ///
  /// `prior_precision` is empty, or minus the Hessian of a log prior. That prior then counts as one
  /// more unit, so that the sandwich is the posterior's covariance where the model is right.
  bool begin(std::span<const double> parameters, const solve::Covariance& bread,
             std::vector<double> prior_precision = {});

  /// That of the parameters.
  const solve::Covariance& covariance() const { return covariance_; }

  // These are of an estimand with this gradient by the parameters.

  /// The variance, with each row's `influence` (see model::Estimand) stacked with its score.
  double variance_with(const model::SparseVector& gradient, const double* influence);

  /// The degrees of freedom of its `variance`, which are infinite without the correction. Nothing
  /// if the residuals say too little of that variance, as they sum to 0 by algebra.
  std::optional<double> degrees_of_freedom(const model::SparseVector& gradient,
                                           double variance) const;
  /// Those of the covariance of several estimands together, if all are of coefficients alone.
  std::optional<double> joint_degrees_of_freedom(
      std::span<const model::SparseVector> gradients) const;

 private:
  bool has_leverages() const;
  /// For the scores that are not corrected for leverage.
  double small_sample_factor() const;
  bool has_prior() const { return !prior_precision_.empty(); }
  void begin_leverages();
  void correct(const model::RowScores::Unit& unit);
  double typical_score_length() const;
  /// B'g
  std::vector<double> through_bread(const model::SparseVector& gradient) const;

  model::RowScores& scores_;
  Options options_;
  std::size_t size_ = 0;
  solve::Covariance bread_, covariance_;
  std::vector<double> prior_precision_;
  Leverages leverages_;
  std::optional<model::SparseVector> row_;
  double typical_ratio_ = 1;  ///< of the sandwich to the model's variance
};

}  // namespace thetahat::intervals
