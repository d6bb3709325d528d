// An experiment, checked in every scenario and ready to run.
#pragma once

#include <deque>
#include <vector>

#include "study/plan/method_plan.hpp"
#include "study/store/catalogue.hpp"
#include "study/store/plot_data.hpp"

namespace thetahat::plan {

/// A scenario's data and methods. They are compiled again where they are needed, as a large grid's
/// would not fit in memory together.
struct ScenarioPlan {
  ScenarioPlan(const experiment::Experiment& experiment, const loader::Registry& registry,
               const scenario::Scenario& scenario, TrialFits& trials);

  scenario::ScenarioData data;
  std::unique_ptr<scenario::ScenarioData> fresh;  ///< for `[predict] rows`
  std::vector<MethodPlan> methods;
};

class Review;

class Plan {
 public:
  /// Reads the data files and compiles every method in every scenario. Throws an InputError.
  Plan(experiment::Experiment experiment, const loader::Registry& registry);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  const experiment::Experiment& experiment() const { return experiment_; }
  /// Its scenarios and cells are in the order of this plan's scenarios and methods.
  const store::Catalogue& catalogue() const { return catalogue_; }

  /// Under [solve] it starts with the first level of each setting. This adds others, each by its
  /// setting and level, and keeps the scenarios in that order. Throws an InputError.
  using Levels = std::set<std::pair<std::size_t, std::size_t>>;
  void add_levels(const Levels& levels);

  ScenarioPlan compile(std::size_t scenario) const {
    return {experiment_, registry_, scenarios_[scenario], trials_};
  }

  /// Whether the scenario's fits have plot data attached.
  bool has_plots(std::size_t scenario) const {
    return experiment_.replications == 1 && scenario < store::plotted_scenarios;
  }

  /// Whether it does, or a method that it depends on.
  bool runs_a_program(std::size_t method) const { return running_programs_.contains(method); }

  /// How many workers fit in the run's memory at once: at least 1.
  std::size_t most_workers() const { return most_workers_; }

 private:
  /// One for each group of `by`.
  std::vector<scenario::Scenario> scenarios_at(const scenario::SourceTable& table,
                                               std::size_t point,
                                               scenario::RowGrouper& grouper) const;
  scenario::Scenario at_level(std::size_t setting, std::size_t level) const;
  store::ScenarioEntry examine(const scenario::Scenario& scenario, Review& review);
  store::ScenarioEntry entry_for(const scenario::Scenario& scenario, const ScenarioPlan& plan,
                                 Review& review) const;
  void require_memory(const ScenarioPlan& plan);

  experiment::Experiment experiment_;
  const loader::Registry& registry_;
  std::deque<scenario::SourceTable> tables_;
  std::vector<scenario::Scenario> scenarios_;
  std::vector<scenario::Scenario> settings_;  ///< under [solve], those of the first level
  mutable TrialFits trials_;  ///< made as scenarios are added, and in `compile` only looked up
  store::Catalogue catalogue_;
  std::set<std::size_t> running_programs_;
  std::size_t most_workers_ = SIZE_MAX;
};

}  // namespace thetahat::plan
