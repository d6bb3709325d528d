// An end of the support such as a + b*x or location - scale/shape is a constraint that a search
// runs into and cannot slide along. So is an end of an argument's domain, as 1 is for exp(a + b*x).
// A barrier keeps it clear, and is then lowered step by step
// (Fiacco and McCormick 1968).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inference/solve/model_structure.hpp"
#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

class LogBarrier {
 public:
  LogBarrier(const ModelStructure& structure, model::Transform& transform);

  static bool is_needed_by(const model::Model& model) {
    return !model.support_constraints.empty() || !model.domain_constraints.empty();
  }

  struct Outcome {
    /// The objective falls without limit at an end of the support, so no low barrier holds.
    bool is_unbounded = false;
    /// The coordinates that move the constraints which the point has come to rest against.
    std::vector<std::size_t> pinned;
    std::string argument;  ///< as Termination's
    bool has_converged = false;
  };

  /// Moves a point that is clear of the constraints to the optimum within them.
  Outcome minimize(const Iterate& at);

  /// As check_optimality, but for the optimum within the constraints, from such a point.
  Termination search(const Iterate& at, QuadraticModel& local);

 private:
  std::optional<Termination> fault_behind_barrier(const Iterate& at, QuadraticModel& local);
  double least_gap(const Iterate& at);
  Outcome closed_constraints(const model::Transform& transform, bool can_be_crossed) const;

  graph::Evaluator& evaluator_;
  std::vector<model::SupportConstraint> constraints_;
  model::LogDensity clearance_;        ///< minus the barrier
  std::vector<double> checked_point_;  ///< the last optimum at tolerance::barrier::checked_decade
  graph::Tape* gaps_;                  ///< each constraint's least over the rows
};

}  // namespace thetahat::solve
