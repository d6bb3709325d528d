// The truths of one method's estimands, in one replication after another.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "study/plan/method_plan.hpp"
#include "study/scenario/data_sets.hpp"

namespace thetahat::runner {

class TrueValues {
 public:
  /// `shared` is the data set of all methods. All three must outlive it.
  TrueValues(const plan::MethodPlan& plan, const scenario::ScenarioData& data,
             const graph::DataSet& shared);

  /// For the replication that `shared` has now.
  void load();
  /// Where each will be. It is NaN for an estimand without a truth.
  std::span<const double* const> places() const { return places_; }

 private:
  const graph::DataSet& shared_;
  std::optional<scenario::DataGenerator> population_;
  RowList all_;
  std::optional<graph::RowSelection> rows_;  ///< if a truth reads any
  std::optional<graph::Evaluator> evaluator_;
  graph::Tape* tape_;
  std::vector<const double*> places_;
  bool varies_ = false, is_loaded_ = false;
};

}  // namespace thetahat::runner
