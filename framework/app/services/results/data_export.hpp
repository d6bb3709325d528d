// data.csv: the data sets of a run, made again.
#pragma once

#include <filesystem>

#include "study/plan/plan.hpp"

namespace thetahat::services {

/// `catalogue` is the store's, which knows where each scenario stopped.
void export_data(const plan::Plan& plan, const store::Catalogue& catalogue,
                 const std::filesystem::path& file);

}  // namespace thetahat::services
