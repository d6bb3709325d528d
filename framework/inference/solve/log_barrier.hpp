// An end of the support such as a + b*x or location - scale/shape is a constraint that a search
// runs into and cannot slide along. A barrier keeps it clear, and is then lowered step by step
// (Fiacco and McCormick 1968).
#pragma once

#include <vector>

#include "inference/solve/model_structure.hpp"
#include "inference/solve/search.hpp"

namespace thetahat::solve {

class LogBarrier {
 public:
  LogBarrier(const ModelStructure& structure, model::Transform& transform);

  struct Outcome {
    /// The objective falls without limit at an end of the support, so no low barrier holds.
    bool is_unbounded = false;
    /// The coordinates that move the constraints which the point has come to rest against.
    std::vector<std::size_t> pinned;
  };

  /// Moves a point that is clear of the constraints to the optimum within them.
  Outcome minimize(const Iterate& at);

 private:
  double least_gap(const Iterate& at);
  std::vector<std::size_t> pinned_coordinates(const model::Transform& transform) const;

  graph::Evaluator& evaluator_;
  const std::vector<model::SupportConstraint>& constraints_;
  model::LogDensity clearance_;  ///< minus the barrier
  graph::Tape* gaps_;            ///< each constraint's least over the rows
};

}  // namespace thetahat::solve
