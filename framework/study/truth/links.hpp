// A parameter that shares its name with a true value, but reaches the family through another link
// than that value does, estimates something else: a probit slope is not a logit slope.
#pragma once

#include <vector>

#include "study/truth/truths.hpp"

namespace thetahat::truth {

/// The parameters whose truths are taken by name through another link. A link is the simulator's if
/// it has the same nonlinear steps and the same direction, or gives the same values; so neither its
/// spelling nor the covariates matter. `likelihood` is in the user's parameters.
scenario::NameSet truths_through_other_links(const std::vector<model::Observation>& likelihood,
                                             const std::vector<model::Estimand>& estimands,
                                             const std::vector<Truth>& truths,
                                             const scenario::ScenarioData& data,
                                             const loader::Registry& registry);

}  // namespace thetahat::truth
