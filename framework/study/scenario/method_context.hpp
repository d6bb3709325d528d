#pragma once

#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

/// One method of an experiment in one scenario, with the plugins that the method may use.
struct MethodContext {
  const experiment::Experiment& experiment;
  const experiment::MethodEntry& entry;
  const ScenarioData& data;
  const loader::Registry& registry;
};

}  // namespace thetahat::scenario
