// Fits a model with a mixture (McLachlan and Peel 2000, sections 2.12 and 3.10): searches from
// several starts, keeps the best optimum that is not spurious, and undoes label switching.
#pragma once

#include <optional>

#include "inference/solve/mixture/mixture_components.hpp"
#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

class Multistart {
 public:
  explicit Multistart(const ModelStructure& structure) : structure_(structure) {}

  /// As check_optimality, for the point at which the search from the model's own start ended.
  /// `start_count` includes that search, and is 0 for the usual number.
  Termination search_on(const Iterate& at, QuadraticModel& local, double total_weight,
                        std::size_t start_count);

 private:
  const ModelStructure& structure_;
  /// Made at the first fit, so that its tapes can share the likelihood's work on the data.
  std::optional<MixtureComponents> components_;
};

}  // namespace thetahat::solve
