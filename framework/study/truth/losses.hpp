// The losses of `[losses]`, compiled for one method. A loss's mean over replications is a risk.
#pragma once

#include <exception>
#include <map>
#include <string>
#include <vector>

#include "study/truth/truths.hpp"

namespace thetahat::truth {

/// One number that each replication gives.
struct Loss {
  std::string measure;
  std::string estimand;  ///< an array's name if the loss sums over the array; empty for `kl`
  /// Reads the method's P parameters as the user wrote them. Reads the estimate and the truth of
  /// estimand i as the parameters P + 2i and P + 2i + 1.
  Node value;
};

struct Losses {
  std::vector<Loss> list;
  /// The first InputError of each loss that compiles for none of this method's estimands. Such a
  /// loss is a mistake only if it suits no other method either.
  std::map<std::string, std::exception_ptr> errors;
};

/// Each loss, for each estimand that the loss compiles for. A loss that reads `truth` skips the
/// estimands that have none. `compiler` reads the scenario's values.
Losses compile_losses(const std::vector<experiment::Definition>& definitions,
                      const std::vector<model::Estimand>& estimands,
                      const std::vector<Truth>& truths, std::size_t parameter_count,
                      const compiler::Compiler& compiler);

}  // namespace thetahat::truth
