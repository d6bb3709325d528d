#include "app/services/planning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "study/plan/programs.hpp"

namespace thetahat::services {

std::deque<plan::Plan> plan_experiments(const ExperimentOptions& options,
                                        const loader::Registry& registry) {
  const std::vector<std::filesystem::path>& files = options.files;
  std::deque<plan::Plan> plans;
  for (const std::filesystem::path& file : files) {
    try {
      experiment::Experiment experiment =
          experiment::read_experiment(experiment::load_experiment_text(file, options.overrides));
      if (!options.plugins.allows_commands) plan::refuse_programs(experiment, registry);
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

void require_methods_to_redo(const std::vector<std::string>& redo,
                             const std::deque<plan::Plan>& plans) {
  std::vector<std::string> names;
  for (const plan::Plan& plan : plans) {
    for (const experiment::MethodEntry& method : plan.experiment().methods)
      names.push_back(method.name.text);
  }
  for (const std::string& name : redo) {
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError(fmt::format("--redo names '{}', which is no method", name),
                     text::suggest(name, names));
  }
}

std::vector<std::size_t> methods_named(const std::vector<std::string>& names,
                                       const plan::Plan& plan) {
  const std::vector<experiment::MethodEntry>& methods = plan.experiment().methods;
  std::vector<std::size_t> indices;
  for (std::size_t m = 0; m < methods.size(); ++m) {
    if (std::ranges::count(names, methods[m].name.text) > 0) indices.push_back(m);
  }
  return indices;
}

}  // namespace thetahat::services
