// Experiments for tests that call the layers directly, with the bundled plugins.
#pragma once

#include <map>
#include <string>

#include "base/errors/input_error.hpp"
#include "study/scenario/scenario_data.hpp"
#include "support/formula.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using Files = std::map<std::string, std::string>;

/// The header is line 1, so the row at place i is on line i + 2.
inline const Files field_trial{{"plots.csv",
                                "soil,dose,yield,rain\n"
                                "sand,1,2,10\n"
                                "clay,1,5,NA\n"
                                "sand,2,4,30\n"
                                "clay,2,9,40\n"
                                "loam,3,7,NA\n"
                                "sand,3,9,60\n"}};

/// An experiment, read in a folder of its own that holds `files`.
struct ExperimentFolder {
  explicit ExperimentFolder(const std::string& toml, const Files& files = {})
      : experiment(experiment::read_experiment({folder.path() / "experiment.toml", toml})) {
    for (const auto& [name, bytes] : files) folder.write(name, bytes);
  }

  ScratchFolder folder;
  experiment::Experiment experiment;
};

/// The scenarios of an experiment's first data source.
struct Scenarios : ExperimentFolder {
  using ExperimentFolder::ExperimentFolder;

  scenario::RowGroups groups_at(std::size_t point) const {
    return scenario::RowGrouper(table, bundled_plugins())
        .at(scenario::ScenarioValues(experiment, bundled_plugins(), point));
  }

  /// The first group's data.
  scenario::ScenarioData data_at(std::size_t point) const {
    return {experiment, bundled_plugins(), {&table, point, groups_at(point).at(0)}};
  }

  scenario::SourceTable table{experiment, experiment.sources[0], bundled_plugins()};
};

/// The message of the InputError that `action` throws, or nothing.
template <class Action>
std::string input_error_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace thetahat::testing
