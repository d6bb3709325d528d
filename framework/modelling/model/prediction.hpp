// How a fitted method predicts a target in new rows, as nodes of the method's graph.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "modelling/graph/ranges.hpp"

namespace thetahat::model {

struct Loss {
  enum class Kind { squared, absolute, zero_one, log, own };  // in the order of built_in_losses

  Kind kind;
  Node value;  ///< of the user's own: it reads the columns `at`, as the truth, and `decision`
};

/// Its nodes read the new rows' columns in the slots of the old ones, and the working parameters.
struct Prediction {
  enum class Source {
    model,      ///< a distribution
    decision,   ///< an expression, and no distribution
    estimator,  ///< the plugin answers
  };

  /// Columns that the predictor adds, after `first_slot`.
  /// `effects` is the first of one for each of `effect_keys`.
  enum class Extra : std::size_t { row, at, decision, effects };

  std::size_t slot_of(Extra extra) const { return first_slot + static_cast<std::size_t>(extra); }
  std::size_t slot_of_frozen(std::size_t i) const {
    return slot_of(Extra::effects) + effect_keys.size() + i;
  }
  bool is_finite() const { return !outcomes.empty(); }

  Source source = Source::model;
  std::size_t first_slot = 0;
  /// Aggregates keep their values from the rows that were fitted. The i-th is read as the drawn
  /// value first_slot + i.
  Nodes frozen;
  /// What the rows take from other rows is computed among those that were fitted, so only those can
  /// be predicted. The i-th is read in the slot `slot_of_frozen(i)`.
  Nodes frozen_columns;

  Node target;
  bool is_text = false;
  bool is_count = false;
  /// The likelihood is bounded, so where it has no maximum the last point tried is as good as any.
  bool survives_separation = false;
  std::vector<double> outcomes;     ///< if there are few
  std::vector<std::string> labels;  ///< theirs

  /// For each outcome, `factors` terms that add up to its log probability, but for a constant of
  /// the row. Under a posterior the factors are independent, and each is averaged apart.
  Nodes log_probabilities;
  std::size_t factors = 1;
  Node mean, variance;
  Node quantile, log_density;  ///< of the column `at`
  Node cdf, density;           ///< likewise, and only under a posterior
  Node censored_score;         ///< in place of the log density, for an outcome that may be censored
  graph::Bounds support;       ///< the ends that are the same for all rows
  bool has_link = false;       ///< if not, the interval of the mean is symmetric
  bool is_normal = false;

  /// The family's operands, as `unconstrained_operands` gives them.
  Nodes operands;
  /// Unless there is a posterior, the family at operands that are normal on those scales. Its
  /// parameters are standard normals, one for each operand that has parameters. Its columns are the
  /// operands, and then a lower triangular root of those operands' covariance, row after row.
  std::shared_ptr<const Prediction> averaged;

  // For random effects: see EffectsInNewRows.
  std::size_t new_level_normals = 0;     ///< parameters after the fit's own
  std::vector<Nodes> effect_keys;        ///< for each effect that was integrated out, its grouping
  std::set<std::size_t> grouping_slots;  ///< those in which a new level can be predicted

  Node decision;
  Nodes inputs;  ///< the estimator's columns

  /// log(simulator / model) of a row's outcomes, where that is known; else none.
  Node divergence;

  std::vector<Loss> losses;  ///< those of [predict], then that of `tune`
};

}  // namespace thetahat::model
