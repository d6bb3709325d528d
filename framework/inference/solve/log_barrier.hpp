// An end of the support such as a + b*x or location - scale/shape is a wall that a search runs into
// and cannot slide along. A barrier keeps it off the wall, and is then lowered step by step.
#pragma once

#include <vector>

#include "inference/solve/search.hpp"
#include "modelling/model/log_density.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::solve {

class Walls {
 public:
  Walls(Graph& graph, graph::Evaluator& evaluator, model::Transform& coordinates, Search& search,
        const std::vector<model::SupportConstraint>& walls, Node weights);

  struct Approach {
    /// The objective falls without limit at a wall, so that no barrier that is low enough holds.
    bool is_unbounded = false;
    /// The coordinates that move the walls which the point has come to rest against.
    std::vector<std::size_t> pinned;
  };

  /// Moves `point`, which is clear of the walls, to the optimum within them.
  Approach approach(const th_objective& objective, double* point);

 private:
  double with_barrier(const double* point, double* gradient, double* hessian);
  double least_gap(const double* point);
  std::vector<std::size_t> coordinates_within(double gap) const;

  graph::Evaluator& evaluator_;
  model::Transform& coordinates_;
  Search& search_;
  const std::vector<model::SupportConstraint>& walls_;
  model::LogDensity clearance_;  ///< minus the barrier
  graph::Tape* gaps_;            ///< the least of each wall

  const th_objective* objective_ = nullptr;
  double height_ = 0;
  std::vector<double> gradient_, hessian_;
};

}  // namespace thetahat::solve
