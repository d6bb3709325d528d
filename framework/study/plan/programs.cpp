#include "study/plan/programs.hpp"

#include <map>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "study/scenario/estimator_options.hpp"

namespace thetahat::plan {

std::string hash_program_files(const experiment::MethodEntry& entry,
                               const loader::Registry& registry,
                               const std::filesystem::path& folder) {
  // Each file is hashed once, so that an edit during the run cannot split the scenarios' keys.
  static std::map<std::filesystem::path, std::string> hashes;
  std::string all;
  for (const Name& argument : scenario::program_arguments(entry.estimator, registry)) {
    const std::filesystem::path file = folder / argument.text;
    std::error_code not_a_path;
    if (!is_regular_file(file, not_a_path)) continue;
    if (!hashes.contains(file)) hashes[file] = numerics::hash_file(file);
    all += hashes[file];
  }
  return all;
}

void refuse_programs(const experiment::Experiment& experiment, const loader::Registry& registry) {
  for (const experiment::MethodEntry& entry : experiment.methods) {
    const std::vector<Name> arguments = scenario::program_arguments(entry.estimator, registry);
    if (arguments.empty()) continue;
    throw InputError(arguments[0].where, "this experiment runs a program",
                     "if you trust it, add --allow-commands");
  }
}

}  // namespace thetahat::plan
