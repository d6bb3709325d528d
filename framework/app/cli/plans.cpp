#include "app/cli/plans.hpp"

#include <fmt/core.h>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "study/plan/programs.hpp"

namespace thetahat::cli {

std::deque<plan::Plan> plan_all(const CommandLine& line, const loader::Registry& registry) {
  const Words& files = line.operands(1);
  std::deque<plan::Plan> plans;
  for (const std::string& file : files) {
    try {
      experiment::Experiment experiment = experiment::read_experiment(
          experiment::load_experiment_text(file, line.values(set_option.name)));
      if (!line.has(commands_option.name)) plan::refuse_programs(experiment, registry);
      plans.emplace_back(std::move(experiment), registry);
    } catch (const InputError& mistake) {
      if (files.size() == 1) throw;
      errors::log_error(mistake.what());
    }
  }
  if (plans.size() == files.size()) return plans;
  throw InputError(
      fmt::format("there is a mistake in {} of the {} experiments, so none has been run",
                  files.size() - plans.size(), files.size()));
}

}  // namespace thetahat::cli
