// An experiment, checked in every scenario and ready to run.
#pragma once

#include <deque>
#include <vector>

#include "plan/method_plan.hpp"
#include "store/catalogue.hpp"
#include "store/portrait.hpp"

namespace thetahat {

/// A scenario's data and methods. They are compiled again where they are needed, as a large grid's
/// would not fit in memory together.
struct ScenarioPlan {
  ScenarioPlan(const Experiment& experiment, const Registry& registry, const Scenario& scenario);

  ScenarioData data;
  std::unique_ptr<ScenarioData> fresh;  ///< for `[predict] rows`
  std::vector<MethodPlan> methods;
};

class Review;

class Plan {
 public:
  /// Reads the data files and compiles every method in every scenario. Throws an InputError.
  Plan(Experiment experiment, const Registry& registry);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  const Experiment& experiment() const { return experiment_; }
  /// Its scenarios and cells are in the order of this plan's scenarios and methods.
  const Catalogue& catalogue() const { return catalogue_; }

  ScenarioPlan compile(std::size_t scenario) const {
    return {experiment_, registry_, scenarios_[scenario]};
  }

  /// Whether the scenario's fits have portraits attached.
  bool portrays(std::size_t scenario) const {
    return experiment_.replications == 1 && scenario < portrayed_scenarios;
  }

  bool runs_a_program(std::size_t method) const {
    return thetahat::runs_a_program(
        *registry_.estimator(experiment_.methods[method].estimator.name).descriptor);
  }

  /// How many workers fit in the run's memory at once: at least 1.
  std::size_t most_workers() const { return most_workers_; }

 private:
  void add_scenarios(const SourceTable& table, Review& review);
  ScenarioEntry entry_for(const Scenario& scenario, const ScenarioPlan& plan, Review& review) const;
  void require_memory(const ScenarioPlan& plan);

  Experiment experiment_;
  const Registry& registry_;
  std::deque<SourceTable> tables_;
  std::vector<Scenario> scenarios_;
  Catalogue catalogue_;
  std::size_t most_workers_ = SIZE_MAX;
};

}  // namespace thetahat
