// `thetahat eval`: constant expressions of the model language.
#pragma once

#include <string>
#include <vector>

#include "app/services/options.hpp"

namespace thetahat::services {

/// The value of each expression, written as the language writes it.
std::vector<std::string> evaluate_expressions(const std::vector<std::string>& expressions,
                                              const PluginOptions& plugins);

}  // namespace thetahat::services
