// Standard errors that hold though the model is wrong (Huber 1967, White 1982).
#pragma once

#include <span>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"

namespace thetahat::intervals {

/// V (sum of s s') V, where V is the model's own covariance and s is the score of one row, or the
/// sum of a cluster's scores. It has no small-sample factor: it is HC0, or CR0.
class Sandwich {
 public:
  /// `weights` and `cluster` may be none.
  Sandwich(graph::Evaluator& evaluator, const std::vector<graph::Summation>& likelihood,
           Node weights, Node cluster);

  /// At the evaluator's parameters. Gives false, and changes nothing, if there is only one cluster.
  /// Unless it is empty, `root` is a B for which B'B is the covariance, and it is replaced too.
  bool replace(std::span<double> covariance, std::vector<double>& root);

  /// The sum of s s' alone.
  const std::vector<double>& meat();

 private:
  /// A part of a row's score: slope * factor, for the parameter table[index], or table[0].
  struct Term {
    const double *slope, *factor, *index;
    bool is_factor_shared;
    std::span<const std::uint32_t> table;
  };

  void connect(Node leaf, std::size_t& next);
  void add_row(std::size_t row, double weight);
  void add_square(double weight);
  void add_whitened_square(double weight);
  void replace_root(std::vector<double>& root);
  std::size_t add_clusters();
  bool fill_meat();

  graph::Evaluator& evaluator_;
  graph::Tape* tape_;
  const double *weights_ = nullptr, *cluster_ = nullptr;
  std::vector<Term> terms_;
  std::span<const double> root_;
  std::vector<double> score_, meat_, half_;
  std::vector<std::uint32_t> touched_, order_;
  std::vector<char> is_touched_;
};

}  // namespace thetahat::intervals
