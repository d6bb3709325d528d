// Scores: the gradient of the log likelihood of each row, or of each cluster, by the parameters.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"

namespace thetahat::model {

/// Each may be none.
struct ScoreUnits {
  Node weights, cluster;
  /// Each row takes its part of it, so that the scores have a mean of 0 at the optimum.
  Node penalty;
};

/// It compiles nothing until it is used, and then overwrites the evaluator's parameters.
class RowScores {
 public:
  RowScores(graph::Evaluator& evaluator, std::vector<graph::Summation> likelihood, ScoreUnits units)
      : evaluator_(evaluator), likelihood_(std::move(likelihood)), units_(units) {}

  struct Score {
    std::span<const std::uint32_t> parameters;  ///< those by which it may not be 0
    const double* by_parameter;                 ///< one number for every parameter
    double count;                               ///< a row's weight, or 1 for a cluster
  };

  bool is_clustered() const { return bool(units_.cluster); }

  /// Shows the score of each row or cluster that has weight, and gives their number.
  std::size_t for_each(std::span<const double> parameters,
                       const std::function<void(const Score&)>& visit);

  /// The sum of count * s s'.
  std::vector<double> outer_product(std::span<const double> parameters);

 private:
  /// A part of a row's score: derivative * factor, for the parameter table[index], or table[0].
  struct Term {
    const double *derivative, *factor, *index;
    bool is_factor_shared;
    std::span<const std::uint32_t> table;
  };

  void compile();
  void connect(Node leaf, std::size_t& next);
  void add_row(std::size_t row, double weight);

  graph::Evaluator& evaluator_;
  std::vector<graph::Summation> likelihood_;
  ScoreUnits units_;
  graph::Tape* tape_ = nullptr;
  const double *weights_ = nullptr, *cluster_ = nullptr;
  std::vector<Term> terms_;
  std::vector<double> score_;
  std::vector<std::uint32_t> touched_, order_;
  std::vector<char> is_touched_;
};

/// Adds count * s s' to a matrix of `size` rows.
void add_outer_product(const RowScores::Score& score, std::size_t size, double* matrix);

}  // namespace thetahat::model
