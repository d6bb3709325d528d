// A sum over rows with its gradient and Hessian by the parameters: a log likelihood or log prior.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "modelling/graph/derivatives.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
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
class SumOfTerms {
 public:
  SumOfTerms(Graph& graph, Evaluator& evaluator, std::vector<Summation> terms, bool rearrange);
  ~SumOfTerms();

  /// Compiles the derivatives up to `order` now, and not when they are first asked for.
  void compile(std::size_t order);

  /// The sum at the evaluator's parameters. `gradient` and `hessian` are filled unless null.
  double evaluate(double* gradient, double* hessian);

 private:
  class Assembly;

  Assembly& assembly(std::uint32_t outcomes, std::size_t order, bool is_speculative);

  Graph& graph_;
  Evaluator& evaluator_;
  std::vector<Summation> terms_;
  Differentiator differentiator_;
  Totals totals_;
  std::vector<Guard> guards_;
  Tape* tests_ = nullptr;
  bool rearranges_;  ///< if so, the form without overflow guards is tried first
  /// Indexed by the guards' outcomes and by whether the form is speculative, and then by the order
  /// of the derivatives.
  std::vector<std::array<std::unique_ptr<Assembly>, 3>> assemblies_;
};

}  // namespace thetahat::graph
