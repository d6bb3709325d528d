// The searches on one data set, and what they share: where the first one started, the coordinates'
// units, and which coordinates are fixed.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "inference/solve/scaled_problem.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::solve {

/// Is shown each point that an optimizer tries.
using Trace = std::function<void(const model::Transform&, const double* point, double objective)>;

/// Says whether the objective's Hessian need only steer, and so may be an approximation. Gives
/// whether there is a cheap one.
using AllowRoughHessian = std::function<bool(bool)>;

class Search {
 public:
  /// All that a check of a point takes from the search that led there.
  struct State {
    double objective_scale = 1;
    bool is_anchored = false;
    std::vector<char> is_fixed, is_held;
    std::vector<double> origin, units;
  };

  /// `trace` may be null, or empty. Throws a PluginError if the optimizer refuses.
  Search(model::Transform& transform, OptimizerChoice optimizer, const Trace* trace = nullptr);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  /// For a new data set. An objective is multiplied by `objective_scale` before it is used.
  void begin(std::uint64_t seed, double objective_scale);
  /// For a search from another start on the same data: forgets the origin, and frees all
  /// coordinates that are not held.
  void restart();
  /// Restarts at these parameters, whose coordinates it puts in `point`; but held coordinates stay
  /// at the last origin. False if infeasible.
  bool restart_at(Objective& objective, const double* parameters, double* point);

  /// Where a Hessian costs many gradients: each search then takes quasi-Newton steps before the
  /// optimizer has its turn.
  void take_gradient_steps_first(AllowRoughHessian allow) { allow_rough_ = std::move(allow); }

  /// Moves the coordinates that are free, by the optimizer.
  void minimize(Objective& objective, double* point);

  /// The scaled objective, in which a fixed coordinate is at its optimum, with a curvature of 1.
  double evaluate(Objective& objective, const double* point, double* gradient = nullptr,
                  Hessian* hessian = nullptr) const;
  /// The scaled residuals. The Jacobian has rows for the free coordinates only.
  double residuals(Objective& objective, const double* point, double* values, double* jacobian);

  bool is_fixed(std::size_t coordinate) const { return state_.is_fixed[coordinate] != 0; }
  void fix(std::size_t coordinate) { state_.is_fixed[coordinate] = 1; }
  void release(std::size_t coordinate) { state_.is_fixed[coordinate] = state_.is_held[coordinate]; }
  /// A held coordinate is fixed, and stays so through `release` and `restart`.
  bool is_held(std::size_t coordinate) const { return state_.is_held[coordinate] != 0; }
  void set_held(std::size_t coordinate, bool is_held) {
    state_.is_fixed[coordinate] = state_.is_held[coordinate] = is_held ? 1 : 0;
  }
  void list_free(std::vector<std::size_t>& coordinates) const;

  /// Where the first search started.
  const std::vector<double>& origin() const { return state_.origin; }
  /// Each coordinate's standard error at the origin, given the others; at most 1 for a log or
  /// logit.
  const std::vector<double>& units() const { return state_.units; }
  /// Takes the origin and the units at `point`, unless a search has taken them.
  void anchor(Objective& objective, const double* point);

  const State& state() const { return state_; }
  void set_state(const State& state) { state_ = state; }

  model::Transform& transform() const { return transform_; }
  bool searches_cube() const { return optimizer_.searches_cube(); }
  bool has_default_options() const { return optimizer_.has_default_options(); }
  double objective_scale() const { return state_.objective_scale; }
  void set_objective_scale(double scale) { state_.objective_scale = scale; }
  std::size_t iterations() const { return iterations_; }

  void trace(const double* point, double scaled_value) const {
    if (trace_ != nullptr && *trace_)
      (*trace_)(transform_, point, scaled_value / state_.objective_scale);
  }

 private:
  void measure_units(Objective& objective, const double* point, std::vector<double>& units);

  model::Transform& transform_;
  Optimizer optimizer_;
  const Trace* trace_;
  ScaledProblem scaled_;

  std::uint64_t seed_ = 0;
  std::size_t iterations_ = 0;
  AllowRoughHessian allow_rough_;  ///< empty unless it takes gradient steps
  State state_;

  std::vector<double> local_units_, gradient_, residuals_, jacobian_;
  Hessian hessian_;
};

/// An objective and the point that its search has reached: what a check looks at, and may move.
struct Iterate {
  Search& search;
  Objective& objective;
  std::span<double> point;

  model::Transform& transform() const { return search.transform(); }
  double value() const { return search.evaluate(objective, point.data()); }
  double value_at(const std::vector<double>& other) const {
    return search.evaluate(objective, other.data());
  }
  void minimize() const { search.minimize(objective, point.data()); }
  std::vector<double> copy() const { return {point.begin(), point.end()}; }
  void move_to(const std::vector<double>& other) const { std::ranges::copy(other, point.begin()); }
};

}  // namespace thetahat::solve
