// Scores: the gradient of the log likelihood of each independent unit by the parameters. A unit is
// a cluster, a row, or one of the rows that a count stands for.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "modelling/graph/sums/sum_of_terms.hpp"
#include "modelling/model/row_gradients.hpp"

namespace thetahat::model {

/// Each node may be none.
struct ScoreUnits {
  Node weights, cluster;
  /// Each row takes its part of it, so that the scores have a mean of 0 at the optimum.
  Node penalty;
  bool are_weights_counts = true;
  Node frequencies;  ///< if they are not: how many units each row is
};

/// It compiles nothing until it is loaded.
class RowScores {
 public:
  RowScores(graph::Evaluator& evaluator, std::vector<graph::Summation> likelihood, ScoreUnits units)
      : evaluator_(evaluator), likelihood_(std::move(likelihood)), units_(units), score_(0) {}

  /// Computes the rows' scores, for the functions below. It overwrites the evaluator's parameters.
  void load(std::span<const double> parameters);

  bool is_clustered() const { return bool(units_.cluster); }
  double unit_count() const { return unit_count_; }

  /// Those that have weight.
  std::span<const std::uint32_t> rows() const { return order_; }
  double weight(std::size_t row) const { return weights_ != nullptr ? weights_[row] : 1; }
  /// How many rows of the sample a row stands for.
  double copies(std::size_t row) const {
    return units_.are_weights_counts ? weight(row)
           : frequencies_ != nullptr ? frequencies_[row]
                                     : 1;
  }
  /// A row's weight within its unit: that of one copy, if each is a unit.
  double weight_in_unit(std::size_t row) const {
    return is_clustered() ? weight(row) : weight(row) / copies(row);
  }
  /// Adds `factor` times the score of a row of weight 1.
  void add_row(std::size_t row, double factor, SparseVector& sum) const {
    gradients_.value().add(row, factor, sum);
  }

  struct Unit {
    std::span<const std::uint32_t> rows;
    SparseVector& score;  ///< the visitor may change it
    double count;         ///< of units that are alike
  };
  /// In the same order at each call.
  void for_each(const std::function<void(const Unit&)>& visit);

  /// Loads, and gives the sum of s s' over the units.
  std::vector<double> outer_product(std::span<const double> parameters);

 private:
  void compile();
  bool ends_unit(std::size_t place) const;

  graph::Evaluator& evaluator_;
  std::vector<graph::Summation> likelihood_;
  ScoreUnits units_;
  std::optional<RowGradients> gradients_;
  const double *weights_ = nullptr, *cluster_ = nullptr, *frequencies_ = nullptr;
  SparseVector score_;
  std::vector<std::uint32_t> order_;
  double unit_count_ = 0;
};

/// Adds count * v v' to a matrix of `size` rows.
void add_outer_product(const SparseVector& v, double count, std::size_t size, double* matrix);

}  // namespace thetahat::model
