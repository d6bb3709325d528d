#pragma once

#include <string>

#include "input/experiment/setting.hpp"

namespace thetahat::experiment {

/// Applies `--set KEY=VALUE`, or throws an InputError. The key is dotted, and picks from a list of
/// tables by an entry's name or its number from 1. A key that exists keeps its place in the order;
/// a new one goes last. What is set is located in the argument, so later errors point there.
void apply_override(Setting& document, const std::string& argument);

}  // namespace thetahat::experiment
