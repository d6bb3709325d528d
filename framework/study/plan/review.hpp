// The errors and warnings that show only once a whole scenario, or every scenario, is planned.
#pragma once

#include "study/plan/plan.hpp"

namespace thetahat::plan {

class Review {
 public:
  Review(const experiment::Experiment& experiment, const loader::Registry& registry)
      : experiment_(experiment), registry_(registry) {}

  /// Warns of missing or doubtful truths in a study, and of AICs that cannot be compared.
  void add(const ScenarioPlan& plan);
  /// Records that the values `names`, and so their dependencies, are in use.
  void add_read(const scenario::ScenarioValues& values, const scenario::NameSet& names);

  /// Warns of rows left out. Throws an InputError for a name that no scenario had a use for.
  void finish() const;

 private:
  struct Missing {
    std::size_t dropped = 0, rows = 0;
    scenario::NameSet columns;
  };

  void warn_of_truths(const experiment::MethodEntry& entry, const MethodPlan& method,
                      const scenario::ScenarioData& data) const;
  void refuse_misplaced_settings() const;
  void require_estimand(const Name& name) const;
  void add_goal(const experiment::SolveEntry& goal, const MethodPlan& method);
  void check_goal(const experiment::SolveEntry& goal) const;

  const experiment::Experiment& experiment_;
  const loader::Registry& registry_;
  scenario::NameSet values_read_, values_, estimands_, losses_compiled_;
  /// By source, grid point and method: the groups of `by` count together.
  std::map<std::tuple<const experiment::DataSource*, std::size_t, std::size_t>, Missing> missing_;
  std::map<std::string, std::exception_ptr> loss_errors_;
  bool has_random_data_ = false;
  std::optional<std::string> goal_fault_;  ///< why [solve] has no measure; empty if it has one
};

}  // namespace thetahat::plan
