// Fits a model with a mixture: searches from several starts, keeps the best proper optimum, and
// puts components that could swap in order.
#pragma once

#include <optional>
#include <vector>

#include "inference/fit/model_adapter.hpp"
#include "inference/solve/optimality_check.hpp"

namespace thetahat::solve {

class Multistart {
 public:
  Multistart(graph::Evaluator& evaluator, const model::Model& model, fit::LentModel& lent,
             Examiner& examiner);

  /// As Examiner::examine, for the `point` at which the search from the model's start ended.
  Verdict examine(const th_objective& objective, double* point, double total_weight);

 private:
  using Values = std::vector<double>;

  /// One search. Its points are kept as the parameters' values, since coordinates can be rebased.
  struct Run {
    Values start, end;
    double value = infinity;  ///< the objective at its end
    Status status = Status::not_converged;
    bool is_thin = false;
  };

  struct Outline {
    double peak;   ///< see Mixtures
    bool is_thin;  ///< a narrow component rests on very few rows
  };

  void compile();
  void search_from_scattered_starts();
  void search_from_other_labels();
  void load_start(std::size_t attempt);
  bool load_scattered_start(std::uint32_t attempt);
  /// Takes the start in `current_` as the origin of a new search. False if it is infeasible.
  bool begin();
  void search();
  void consider();
  bool is_best(const Run& run) const;
  const model::ComponentMerger* free_merger();
  Outline outline_at(const Values& values);
  Edge farthest_travelled() const;

  void put_in_order(Run& run);
  bool is_symmetry(std::size_t which, const Values& values);
  void swap(std::size_t which, const Values& from, Values& to);
  double objective_at(const Values& values);
  Verdict conclude(Run& run);

  graph::Evaluator& evaluator_;
  const model::Model& model_;
  fit::LentModel& lent_;
  Examiner& examiner_;
  graph::Tape *starts_ = nullptr, *outline_ = nullptr, *orders_ = nullptr, *costs_ = nullptr;
  std::vector<graph::Tape*> swaps_;

  // Of the data set in hand.
  const th_objective* objective_ = nullptr;
  double* point_ = nullptr;
  Values first_units_, swapped_;
  double rows_ = 0;
  double first_peak_ = 0;
  std::optional<Edge> collapse_;  ///< where the first search that collapsed was going
  Run current_, best_;
};

}  // namespace thetahat::solve
