// The columns and programs that an estimator's options name. An option's type is known only to the
// plugin, so each function looks the estimator up, and throws an InputError if there is none.
#pragma once

#include <vector>

#include "base/loader/registry.hpp"
#include "input/experiment/experiment.hpp"

namespace thetahat::scenario {

/// The items of the options of type TH_OPTION_COLUMNS or TH_OPTION_COLUMN.
std::vector<Name> columns_named(const experiment::ComponentChoice& estimator,
                                const loader::Registry& registry);

/// Whether the estimator has TH_ESTIMATOR_ALL_COLUMNS, and no option narrows the columns.
bool takes_all_columns(const experiment::ComponentChoice& estimator,
                       const loader::Registry& registry);

/// The items of the options of type TH_OPTION_PROGRAM: a program, then its arguments.
std::vector<Name> program_arguments(const experiment::ComponentChoice& estimator,
                                    const loader::Registry& registry);

}  // namespace thetahat::scenario
