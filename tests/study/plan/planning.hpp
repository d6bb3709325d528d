#pragma once

#include "study/plan/plan.hpp"
#include "support/experiments.hpp"

namespace thetahat::testing {

/// Plans an experiment, and fits nothing.
inline store::Catalogue catalogue_of(const std::string& toml, const Files& files = {}) {
  const ExperimentFolder study(toml, files);
  return plan::Plan(study.experiment, bundled_plugins()).catalogue();
}

}  // namespace thetahat::testing
