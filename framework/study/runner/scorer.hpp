#pragma once

#include "modelling/graph/batch/batch_evaluator.hpp"
#include "study/plan/method_plan.hpp"
#include "study/store/block.hpp"

namespace thetahat::runner {

/// Computes a method's scores from the estimates and truths in a block. If they need no data, many
/// fits are scored at once.
class Scorer {
 public:
  static constexpr std::size_t most_at_once = 64;

  Scorer(const plan::MethodPlan& plan, const graph::DataSet& data);

  bool needs_data() const { return tape_ != nullptr; }
  /// If it needs data, scores the fit at `place`, whose data must still be loaded.
  void score_with_data(store::Block& block, std::size_t place);
  /// If it does not, scores the fits from `first` up to `end`.
  void score_without_data(store::Block& block, std::size_t first, std::size_t end);

 private:
  /// The column of the block that a score's parameter stands for.
  struct Input {
    std::uint32_t parameter;
    std::size_t estimand;
    store::EstimandField field;
  };

  std::size_t count_;
  std::vector<Input> inputs_;
  graph::Evaluator evaluator_;
  graph::BatchEvaluator batch_;
  // One of these is null.
  graph::Tape* tape_ = nullptr;
  graph::BatchTape* batch_tape_ = nullptr;
};

}  // namespace thetahat::runner
