// One method, compiled for one scenario.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "inference/procedures/pooled.hpp"
#include "inference/procedures/tested.hpp"
#include "study/plan/method_code.hpp"
#include "study/plan/prediction/learning.hpp"
#include "study/plan/stages/readable.hpp"
#include "study/plan/trial_fits.hpp"
#include "study/truth/losses.hpp"

namespace thetahat::plan {

struct MethodPlan;

struct ImputationPlan {
  std::size_t times = 0, cycles = 1;
  scenario::Slots slots;  ///< the incomplete columns
  std::vector<MethodPlan> imputers;
  std::vector<procedures::ImputerCode> codes;
  std::vector<procedures::Imputation::Estimand> pooled;
};

struct MethodPlan {
  /// If not, its p-values are made from the stored errors, and so need no new fit for a new null.
  bool stores_p_values() const { return method.interval >= experiment::IntervalKind::profile; }
  /// The domain on whose unconstrained scale they are then made, unless the estimand has none.
  std::optional<graph::Bounds> wald_scale(std::size_t estimand) const;
  /// A posterior mode does not maximise the likelihood, so its AIC is no rival to those that do.
  bool has_aic() const {
    return method.model.prior.empty() && !method.traits.gives_posterior &&
           !method.has_own_objective;
  }

  std::unique_ptr<Graph> graph;
  fit::Method method;
  std::optional<BootstrapPlan> bootstrap;
  std::optional<ImputationPlan> imputation;
  std::vector<procedures::Test> tests;
  solve::OptimizerChoice plot_optimizer;

  /// The scenario's rows that it may fit. In each replication its form may leave out more.
  RowList kept;
  std::size_t rows_wanted = 0;       ///< those, and the rows that only miss a column which it reads
  std::vector<std::string> lacking;  ///< those columns
  Node completeness;  ///< the part of the form's condition that a row to predict must meet
  Form on_data, on_resample;
  procedures::SamplingDesign all_rows;  ///< if it reads earlier methods
  /// Whether its likelihood is of the kept rows, each whole and weighted as the data say, and reads
  /// no other fit. Plots and comparisons with the simulator need that.
  bool is_plain = true;

  std::optional<fit::Method> refit;  ///< for the resamples and folds of a method that reads it
  bool refit_has_errors = false;
  std::vector<model::DataCheck> level_checks;  ///< for other rows than its own: see MethodScope

  scenario::Slots slots_fitted;  ///< those that it reads
  scenario::Slots slots;         ///< `slots_fitted`, and the slots that truths and losses read

  /// As a Fit has them, and as the user wrote them. Those that the estimator declares have no node.
  std::vector<model::Estimand> estimands;
  std::size_t first_late = 0;                  ///< the place after those
  std::vector<model::Observation> likelihood;  ///< in the parameters as the user wrote them
  std::vector<truth::Truth> truths;
  /// Set if the truths' aggregates are not over `kept`, but over all rows for which this holds.
  Node truth_condition;
  std::vector<double> null_values;
  std::vector<double> tested_values;  ///< the null values, or NaN where not inside the domain
  std::vector<std::optional<bool>> are_nulls_true;  ///< where constant truths tell
  truth::Losses losses;
  std::vector<std::string> diagnostics;  ///< the estimator's own columns of fits.csv
  std::optional<Learning> learning;      ///< for [predict]; `method` is then its first candidate

  bool keeps_draws = false;       ///< a sampler's, as there is only one replication
  bool keeps_covariance = false;  ///< likewise

  std::string outcomes, fixed_part;  ///< see CompiledCode
  std::string rows_chosen;           ///< likewise, of its form's condition and its own weights
  /// By its code. A value that is only a truth by name is not among them.
  scenario::NameSet values_read;
  std::string key;  ///< a hash of all that its results depend on

  // These take in the methods that it reads, tests against or imputes from.
  std::vector<std::string> source_keys;
  bool runs_a_program = false;
  std::set<std::shared_ptr<std::set<std::string>>> files_loaded;
};

struct MethodSetting {
  const experiment::Experiment& experiment;
  const experiment::MethodEntry& entry;
  const loader::Registry& registry;
  const scenario::ScenarioData& data;
  std::span<const MethodPlan> earlier;
  scenario::Slots imputed;  ///< the columns that are completed for it
};

/// Throws an InputError. The plan holds on to the data, and to the earlier plans' graphs.
MethodPlan plan_method(MethodSetting setting, TrialFits& trials);

}  // namespace thetahat::plan
