// A sum over rows with its gradient and Hessian by the parameters: a log likelihood or log prior.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/sums/sum_forms.hpp"

namespace thetahat::graph {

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

  Evaluator& evaluator_;
  SumForms forms_;
  Tape* tests_ = nullptr;
  bool rearranges_;  ///< if so, the form without overflow guards is tried first
  /// Indexed by the guards' outcomes and by whether the form is speculative, and then by the order
  /// of the derivatives.
  std::vector<std::array<std::unique_ptr<Assembly>, 3>> assemblies_;
};

}  // namespace thetahat::graph
