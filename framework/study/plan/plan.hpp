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

  ScenarioPlan compile(std::size_t scenario) const {
    return {experiment_, registry_, scenarios_[scenario], trials_};
  }

  /// Whether the scenario's fits have plot data attached.
  bool has_plots(std::size_t scenario) const {
    return experiment_.replications == 1 && scenario < store::plotted_scenarios;
  }

  bool runs_a_program(std::size_t method) const {
    return loader::EstimatorTraits(
               *registry_.estimator(experiment_.methods[method].estimator.name).descriptor)
        .runs_a_program;
  }

  /// How many workers fit in the run's memory at once: at least 1.
  std::size_t most_workers() const { return most_workers_; }

 private:
  void add_scenarios(const scenario::SourceTable& table, Review& review);
  store::ScenarioEntry entry_for(const scenario::Scenario& scenario, const ScenarioPlan& plan,
                                 Review& review) const;
  void require_memory(const ScenarioPlan& plan);

  experiment::Experiment experiment_;
  const loader::Registry& registry_;
  std::deque<scenario::SourceTable> tables_;
  std::vector<scenario::Scenario> scenarios_;
  mutable TrialFits trials_;  ///< all made by the constructor, and after that only looked up
  store::Catalogue catalogue_;
  std::size_t most_workers_ = SIZE_MAX;
};

}  // namespace thetahat::plan
