// Planning a store's experiment again, for the commands that recompute.
#pragma once

#include <memory>

#include "study/plan/plan.hpp"
#include "study/store/store.hpp"

namespace thetahat::services {

/// Plans with the plugins of `registry`, and reads the data files again. Throws an InputError
/// unless every cell has the key that it has in the store, and so would give the same results.
std::unique_ptr<plan::Plan> plan_again(const store::Store& store, const loader::Registry& registry,
                                       bool allows_commands);

}  // namespace thetahat::services
