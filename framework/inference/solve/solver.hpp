// Minimises an objective, and decides what the point that it reached is. An optimizer plugin only
// moves the point: optimizers disagree on what convergence means, and most report success on
// separated data.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "inference/solve/gauss_newton_check.hpp"
#include "inference/solve/restarts.hpp"
#include "inference/solve/solution.hpp"

namespace thetahat::solve {

class KinkCovariance;
class LossScaling;
class Multistart;
class Smoothing;

struct Options {
  model::Transform& transform;  ///< gives the coordinates their meaning
  OptimizerChoice optimizer;
  const ModelStructure* structure = nullptr;
  const Trace* trace = nullptr;
  bool needs_root = false;                ///< the residuals are equations, and must be 0
  bool keeps_point_root = false;          ///< see Solution::point_root
  bool needs_hessian = false;             ///< the scores' outer product is no covariance
  AllowRoughHessian allow_rough_hessian;  ///< only if it is costly: see Search
  std::size_t starts = 0;                 ///< for a mixture; 0 if its search chooses
};

/// What differs from one data set to the next.
struct Conditions {
  std::uint64_t seed = 0;
  double rows = 1, total_weight = 1;
  double smoothing = 0;  ///< the width at which a search starts, if there are kinks
  bool are_weights_counts = true;
};

/// Where a search has ended, before any check.
struct SearchEnd {
  std::vector<double> point;
  Search::State search;
  std::vector<double> kink_scales;
  double smoothing = 0;
  bool is_from_first_start = true;
  /// Only for a model with a simplex, whose coordinates change their meaning.
  std::optional<model::Transform> transform;
};

/// For many objectives of one model. It finds a local optimum: see GlobalSearch for the best.
/// Unless something is wrong with the data, it allocates nothing.
class Solver {
 public:
  /// Throws a PluginError if the optimizer refuses.
  explicit Solver(Options options);
  ~Solver();

  void begin(const Conditions& conditions);

  /// Keeps a coordinate out of the searches and checks, until the next `begin`.
  void set_aside(std::size_t coordinate);
  const std::vector<std::size_t>& coordinates_set_aside() const { return set_aside_; }

  /// The first half of a solve: moves `point` to where the optimizer ends.
  void minimize(Objective& objective, double* point);
  /// The second half: checks that point, and searches on where it must. The solution lasts until
  /// the next call.
  Solution& finish(Objective& objective, std::span<const double> point);

  /// Begins a search from another start on the same data, with the kinks smoothed by this width.
  /// It puts the start's coordinates in `point`. False if that is infeasible.
  bool start_again(Objective& objective, std::span<const double> parameters, double smoothing,
                   std::span<double> point);
  /// Makes the objective exact, if its kinks are smoothed.
  void stop_smoothing();
  /// After `resume`, `finish` does with the end's point just what it would have done after `save`.
  void save(std::span<const double> point, SearchEnd& end) const;
  void resume(const SearchEnd& end);

  const Conditions& conditions() const { return conditions_; }

  /// For a model with kinks whose optimum is known: sets only the solution's covariance and source.
  const Solution& take_curvature(Objective& objective, std::span<const double> point);

  /// As the last solve left it, for a profile to go on with.
  Search& search() { return search_; }

 private:
  Termination check(const Iterate& at);
  Termination remove_smoothing(const Iterate& at, std::vector<ActiveBound> bounds);
  void take_last_step();
  void find_covariance(bool is_from_jacobian);

  Options options_;
  Search search_;
  QuadraticModel local_;
  GaussNewtonCheck gauss_newton_;
  Restarts restarts_;
  // Each of these is null unless the model calls for it.
  std::unique_ptr<Multistart> multistart_;
  std::unique_ptr<Smoothing> smoothing_;
  std::unique_ptr<KinkCovariance> kink_covariance_;
  std::unique_ptr<LossScaling> loss_scaling_;

  Conditions conditions_;
  double first_scale_ = 1;  ///< of the objective
  bool is_from_first_start_ = true;
  std::vector<std::size_t> set_aside_;
  Solution solution_;
};

/// Both halves, for one objective.
Solution solve(Objective& objective, std::span<const double> start, const Options& options);

}  // namespace thetahat::solve
