// A sum over rows and its derivatives by leaves, as nodes.
#pragma once

#include <vector>

#include "modelling/graph/derivatives.hpp"
#include "modelling/graph/sums/guards.hpp"
#include "modelling/graph/sums/totals.hpp"

namespace thetahat::graph {

/// The sum over `extent` of weigh(weights, summand). `weights` may be none.
struct Summation {
  Node summand;
  Node weights;
  Extent extent = per_row;
};

/// With D_l the design of leaf l (a column of ones, the X of a linear predictor, or the indicators
/// of a pick), the gradient is the sum of D_l' f_l and the Hessian that of D_l' diag(f_lk) D_k.
struct SumForm {
  /// f_l or f_lk, as `scale` times `vector`. By single parameters it is summed already, and
  /// `vector` is none. Of two different leaves, only one order is listed.
  struct Derivative {
    Node first, second;  ///< no second for the gradient
    Extent extent;
    Node scale, vector;
  };

  Node value;
  /// How many rows meet an overflow guard that the form leaves out. Unless 0, the form is wrong.
  Node overflow_count;
  std::vector<Derivative> derivatives;
};

/// A sum has a form for each way that its guards can turn out.
class SumForms {
 public:
  SumForms(Graph& graph, std::vector<Summation> terms, bool rearrange);

  /// The guards' tests. Bit k of `outcomes` below says whether test k is true.
  const Nodes& tests() const { return tests_; }
  /// With the derivatives up to `order`. A speculative form leaves out the overflow guards.
  SumForm form(std::uint32_t outcomes, std::size_t order, bool is_speculative);

 private:
  void add_derivatives(const Summation& term, std::size_t order, SumForm& form);

  Graph& graph_;
  std::vector<Summation> terms_;
  Differentiator differentiator_;
  Totals totals_;
  std::vector<Guard> guards_;
  Nodes tests_;
  bool rearranges_;
};

}  // namespace thetahat::graph
