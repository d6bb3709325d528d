// What a method needs beyond one fit, when the experiment predicts.
#pragma once

#include <optional>
#include <vector>

#include "study/plan/prediction/new_rows.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::plan {

/// The method at one point of `tune`, or the method itself.
struct Candidate {
  fit::Method whole;
  /// For folds: it reads its weights from the slot after the scenario's last.
  std::optional<fit::Method> reweighted;
  std::vector<std::pair<std::string, double>> tuned;
  std::vector<double> reported;  ///< those of them that are estimands
};

struct Learning {
  std::vector<Candidate> candidates;
  std::size_t tuning_folds = 0;  ///< 0 without `tune`
  std::size_t loss_count = 0;    ///< those of [predict]
  std::size_t folds = 0;         ///< 0 if it is tested on other rows
  NewRows new_rows;
  bool keeps_predictions = false;
  /// Each loss's risk in training and in testing; then `kl`, if the fresh rows give it.
  std::vector<store::ScoreEntry> scores;
};

std::size_t count_candidates(const experiment::MethodEntry& entry);

/// Defines the values of `tune` at one point of its grid. Throws an InputError for an unused one.
void define_tuned(Candidate& candidate, std::size_t point, const experiment::MethodEntry& entry,
                  compiler::Compiler& compiler);

/// Adds the tuned values to `estimands`. `has_divergence` if `kl` has a closed form already. Throws
/// an InputError.
Learning plan_learning(std::vector<Candidate> candidates, std::vector<model::Estimand>& estimands,
                       bool has_divergence, const PredictionTask& task);

}  // namespace thetahat::plan
