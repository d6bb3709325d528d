// Numbers that each replication adds to a measure: the user's losses, and the divergence of the
// fitted model from the simulator.
#pragma once

#include <exception>
#include <map>
#include <string>
#include <vector>

#include "study/truth/truths.hpp"

namespace thetahat::truth {

/// A score's node reads the method's P parameters as the user wrote them, and after those, as
/// parameters P + 2i and P + 2i + 1, the estimate and the truth of estimand i.
struct Scored {
  std::string measure;
  std::string estimand;  ///< an array's name for a loss that sums over it; empty for the model
  Node value;
};

struct Scores {
  std::vector<Scored> list;
  /// For each loss that fits none of the estimands, the first InputError. Another method's may do.
  std::map<std::string, std::exception_ptr> misfits;
};

/// Each loss, for each estimand that it makes sense for. `compiler` reads the scenario's values.
Scores score_losses(const std::vector<experiment::Definition>& losses,
                    const std::vector<model::Estimand>& estimands, const std::vector<Truth>& truths,
                    std::size_t parameter_count, const compiler::Compiler& compiler);

/// KL(simulator || model) for one row, if it has a closed form; else none. That needs each outcome
/// to be drawn from the family that scores it, and no covariate that is random.
Node divergence_from_truth(const std::vector<model::Observation>& likelihood,
                           const scenario::ScenarioData& data, const compiler::Compiler& compiler);

/// log(simulator / model) of a row's outcomes given its covariates, whose mean over fresh rows is
/// that divergence; none unless the simulator draws those outcomes from those covariates.
Node log_ratio_to_truth(const std::vector<model::Observation>& likelihood,
                        const scenario::ScenarioData& data, const compiler::Compiler& compiler);

}  // namespace thetahat::truth
