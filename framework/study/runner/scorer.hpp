#pragma once

#include "modelling/graph/evaluate/evaluator.hpp"
#include "study/plan/method_plan.hpp"
#include "study/store/block.hpp"

namespace thetahat::runner {

/// Computes a method's scores from the estimates and truths in a block. If they need neither the
/// data nor a plugin's code, which might crash, the block's replications are scored as rows, at
/// once.
class Scorer {
 public:
  Scorer(const plan::MethodPlan& plan, const graph::DataSet& data);

  /// For the fit at `place`, whose data must still be loaded.
  void score(store::Block& block, std::size_t place);
  /// Once all of the block's fits have been through `score`.
  void finish(store::Block& block);

 private:
  /// The column of the block that a score's parameter stands for.
  struct Input {
    std::uint32_t parameter;
    std::size_t estimand;
    store::EstimandField field;
  };

  std::size_t count_;
  std::vector<Input> inputs_;
  bool is_by_block_;
  std::vector<numerics::Buffer> columns_;
  graph::DataSet fits_;
  graph::Evaluator evaluator_;
  graph::Tape* tape_;
};

}  // namespace thetahat::runner
