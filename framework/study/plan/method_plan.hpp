// One method, compiled for one scenario.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "study/plan/learning.hpp"
#include "study/plan/method_code.hpp"
#include "study/plan/trial_fits.hpp"
#include "study/truth/losses.hpp"

namespace thetahat::plan {

struct MethodPlan {
  /// If not, its p-values are made from the stored errors, and so need no new fit for a new null.
  bool stores_p_values() const { return method.interval >= experiment::IntervalKind::profile; }

  std::unique_ptr<Graph> graph;
  fit::Method method;
  std::optional<BootstrapPlan> bootstrap;
  solve::OptimizerChoice plot_optimizer;
  scenario::RowList kept;            ///< the scenario's rows that miss no column which it reads
  std::vector<std::string> lacking;  ///< the columns that the other rows miss
  scenario::Slots slots_fitted;      ///< those that it reads
  scenario::Slots slots;             ///< `slots_fitted`, and the slots that truths and losses read

  /// As a Fit has them, and as the user wrote them. Those that the estimator declares have no node.
  std::vector<model::Estimand> estimands;
  std::vector<model::Observation> likelihood;  ///< in the parameters as the user wrote them
  std::vector<truth::Truth> truths;
  std::vector<double> null_values;
  std::vector<double> tested_values;  ///< the null values, or NaN where not inside the domain
  truth::Losses losses;
  std::vector<std::string> diagnostics;  ///< the estimator's own columns of fits.csv
  std::optional<Learning> learning;      ///< for [predict]; `method` is then its first candidate

  bool keeps_draws = false;       ///< a sampler's, as there is only one replication
  bool keeps_covariance = false;  ///< likewise

  std::string outcomes;  ///< see CompiledCode
  /// By its code. A value that is only a truth by name is not among them.
  scenario::NameSet values_read;
  std::string key;  ///< a hash of all that its results depend on
};

/// Throws an InputError. The plan holds on to `data`.
MethodPlan plan_method(const experiment::Experiment& experiment,
                       const experiment::MethodEntry& entry, const loader::Registry& registry,
                       const scenario::ScenarioData& data, TrialFits& trials);

}  // namespace thetahat::plan
