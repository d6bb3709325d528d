#pragma once

#include <deque>

#include "app/cli/command_line.hpp"
#include "study/plan/plan.hpp"

namespace thetahat::cli {

/// A plan for each of the command's files, so that all are checked before any runs.
std::deque<plan::Plan> plan_all(const CommandLine& line, const loader::Registry& registry);

}  // namespace thetahat::cli
