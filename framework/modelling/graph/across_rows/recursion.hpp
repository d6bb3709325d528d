// Columns that read their own earlier rows, as the variance of a GARCH model does.
//
// A recursion has *variables*, which are columns, and *lags*, each of which is one variable in an
// earlier row. A node gives one variable: table[0]. The rest of its table is the number of
// variables, and then each lag's variable. Its first inputs are the lags' row numbers.
//
// In a linear recursion, variable j is a_j + the sum over l of b_jl times lag l. Its further inputs
// are the a_j, and then the b_jl with l running fastest. Any other recursion has a RecursionStep as
// its kernel, and that step's inputs.
//
// The derivatives of either kind are a linear recursion (forward sensitivities), so each takes time
// linear in the rows.
#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

inline bool is_recursion(Node node) {
  return node->is(Across::linear_recursion) || node->is(Across::recursion);
}

struct RecursionShape {
  static RecursionShape of(Node recursion);

  std::size_t lags() const { return lagged.size(); }

  Extent extent;
  std::uint32_t variables;
  std::vector<std::uint32_t> lagged;  ///< the variable of each lag
  Nodes row_numbers;                  ///< of each lag
};

/// One row of a recursion, in a graph of its own. Its parameters are the lags and then the inputs.
class RecursionStep final : public Kernel {
 public:
  /// `formulas` give the variables from `lags`, which are unknowns. All that they read and that has
  /// no unknown is added to `inputs`.
  RecursionStep(NodeSpan formulas, NodeSpan lags, Nodes& inputs);

  void evaluate(const th_batch& batch) const override;
  bool is_random() const override { return is_random_; }

  NodeSpan formulas() const { return formulas_; }
  /// By parameter k of variable j's formula: element j * (lags + inputs) + k.
  NodeSpan derivatives() const { return derivatives_; }

 private:
  Graph graph_;
  Nodes formulas_, derivatives_;
  bool is_random_ = false;
};

/// The variables of the recursion in which variable j is formulas[j], a function of `lags` within a
/// row. The lags are unknowns. It is linear if the formulas are, unless `may_be_linear` is false.
Nodes make_recursion(const RecursionShape& shape, NodeSpan formulas, NodeSpan lags,
                     bool may_be_linear = true);

/// All the variables of the recursion that has this one.
Nodes variables_of(Node recursion);
/// Their formulas, with these columns as the variables that the lags read.
Nodes formulas_of(Node recursion, NodeSpan variables);

/// `inner` has the derivative of each input, or none where that is 0.
Node derivative_of_recursion(Node recursion, NodeSpan inner);

}  // namespace thetahat::graph
