// Profile likelihood intervals, for parameters and derived estimands alike.
//
// An end is where the least objective f among the points with a given value h of the estimand has
// risen by z^2/2. No constraint is needed to find it: whatever minimises f + k (h - target)^2 / 2
// lies exactly on the profile, at a place where its slope is k (target - h). So the target is
// moved, by Newton's method on the square root of the rise, until the rise is right.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inference/intervals/delta_method.hpp"
#include "inference/solve/active_bounds.hpp"
#include "inference/solve/quadratic_model.hpp"
#include "modelling/model/log_density.hpp"

namespace thetahat::intervals {

class Profiler {
 public:
  Profiler(Graph& graph, graph::Evaluator& evaluator, model::Transform& coordinates,
           solve::Search& search, const std::vector<model::Estimand>& estimands);

  /// For a new fit, whose objective is `least` at `point`, on these edges.
  void begin(const th_objective& objective, std::span<const double> point, double least,
             const std::vector<solve::Edge>& edges);

  /// Replaces the Wald interval of an estimand of the parameters. If an end cannot be found, it
  /// leaves none and gives false.
  bool set_interval(std::size_t estimand, double z, Estimate& estimate);

 private:
  /// Places on one side of the estimate: h = origin + side * distance.
  struct Ray {
    double origin, side;
    double scale;  ///< about one standard error
    bool is_logarithmic;
    bool starts_on_edge;  ///< the estimate's h is infinite, and `origin` is some way inside
  };

  struct Probe {
    double distance, rise, slope;
  };

  std::optional<double> find_end(const Ray& ray, double z);
  Probe probe(const Ray& ray, double distance, double slope, double stiffness);
  bool is_minimum();
  double penalised(const double* point, double* gradient, double* hessian);
  void step_off(solve::Edge edge);

  Graph& graph_;
  graph::Evaluator& evaluator_;
  model::Transform& coordinates_;
  solve::Search& search_;
  const std::vector<model::Estimand>& estimands_;
  std::vector<std::unique_ptr<model::LogDensity>> functions_;  ///< each estimand's h
  solve::Quadratic local_;

  const th_objective* objective_ = nullptr;
  double least_ = 0;
  std::vector<solve::Edge> edges_;
  std::vector<double> centre_;  ///< the optimum, moved a little off its edges
  std::vector<double> inside_;  ///< the farthest point found within the interval
  std::vector<double> point_, gradient_, hessian_;

  th_objective penalised_;
  model::LogDensity* function_ = nullptr;
  double target_ = 0, stiffness_ = 0;
};

}  // namespace thetahat::intervals
