// The no-U-turn sampler (Hoffman and Gelman 2014), with multinomial draws from each trajectory and
// the general criterion for a turn (Betancourt 2017).
#pragma once

#include <thetahat/random_stream.hpp>
#include "metric.hpp"

namespace thetahat::bayes {

class Chain {
 public:
  /// `start` must be feasible.
  Chain(sdk::Model model, const Numbers& start, Metric metric, std::size_t max_depth,
        sdk::RandomStream random);

  struct Move {
    double acceptance;  ///< the mean over the steps of min(1, exp(-rise in energy))
    bool has_diverged;
  };
  Move advance(double step);

  /// The acceptance probability of a single leapfrog step. The chain does not move.
  double acceptance_of(double step);

  const Numbers& position() const { return here_.position; }
  const Numbers& gradient() const { return here_.gradient; }
  double log_density() const { return here_.log_density; }
  const Metric& metric() const { return metric_; }
  void set_metric(Metric metric);

 private:
  struct Point {
    Numbers position, gradient;
    Numbers force;  ///< the gradient in the metric's coordinates, which momenta are in too
    double log_density = 0;
  };
  struct End {
    Point point;
    Numbers momentum;
  };
  /// A stretch of a trajectory.
  struct Tree {
    Point chosen;
    Numbers first, last, total;  ///< momenta
    double log_weight = 0;
  };

  void draw_momentum(End& end);
  /// Gives the fall in energy since the trajectory's start.
  double leapfrog(End& end, double step);
  /// Takes 2^depth steps. False if they diverge or turn back.
  bool grow(Tree& tree, std::size_t depth, End& end, double step);
  bool join(Tree& tree, Tree& next, bool favours_next);

  sdk::Model model_;
  Metric metric_;
  sdk::RandomStream random_;
  Point here_;
  std::array<End, 2> ends_;
  Tree whole_;
  std::vector<Tree> spares_;  ///< one for each depth
  Numbers velocity_;

  // The state of the move in hand.
  double start_energy_ = 0, acceptance_sum_ = 0;
  std::size_t steps_ = 0;
  bool has_diverged_ = false;
};

}  // namespace thetahat::bayes
