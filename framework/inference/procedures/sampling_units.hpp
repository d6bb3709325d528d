// Resampling rows by giving them new frequency weights, which every estimator honours.
#pragma once

#include <vector>

#include "inference/fit/procedure.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::procedures {

/// The weights and the clusters of a data set's rows.
class Grouping {
 public:
  /// Either node may be none.
  Grouping(const fit::Context& context, Node weights, Node cluster);

  /// For a new data set.
  void load();

  // Each is null for none.
  const double* weights() const { return weights_; }
  const double* clusters() const { return clusters_; }

 private:
  graph::Evaluator evaluator_;
  graph::Tape* tape_;
  const double *weights_, *clusters_;
};

/// The units that are drawn are clusters if there are any; else rows, a row of weight w being w
/// units.
class SamplingUnits {
 public:
  explicit SamplingUnits(std::size_t capacity) : weights_(capacity + 1), uniforms_(capacity + 1) {}

  /// For a new data set. `weights` and `cluster` may be null.
  void begin(std::size_t rows, const double* weights, const double* cluster);

  double count() const { return unit_count_; }

  /// What the calls below set. The array never moves.
  const double* weights() const { return weights_.data(); }

  /// As many units as there are, drawn with replacement.
  void draw(numerics::RandomStream stream);

  /// Prepares the jackknife, and gives the number of its data sets. To bound its cost, more than
  /// `most` clusters or unweighted rows are left out in that many random groups.
  std::size_t plan_omissions(std::size_t most, numerics::RandomStream stream);

  /// How much of a unit an omission removes, and how many units it stands for.
  struct Omission {
    double size, multiplicity;
  };
  Omission omit(std::size_t which);

 private:
  bool draws_within_rows() const { return given_ != nullptr && !is_clustered_; }
  double given(std::size_t row) const { return given_ != nullptr ? given_[row] : 1; }

  std::size_t rows_ = 0;
  const double* given_ = nullptr;
  bool is_clustered_ = false;
  double unit_count_ = 0, total_weight_ = 0;
  std::vector<std::uint32_t> unit_of_row_, counts_, group_of_unit_;
  numerics::Buffer weights_, uniforms_;
};

}  // namespace thetahat::procedures
