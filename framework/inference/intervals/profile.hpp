// Profile likelihoods, of parameters and derived estimands alike: their intervals and their curves.
//
// The profile at t is the least objective f among the points whose estimand h is t. No constraint
// is needed to find it: whatever minimises the quadratic penalty f + k (h - target)^2 / 2 lies
// exactly on the profile, at a place where its derivative is k (target - h) (Nocedal and Wright
// 2006, section 17.1). For an interval the target is moved, by Newton's method on the signed root
// of the rise, until that rise is half the square of the critical value.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inference/intervals/estimate.hpp"
#include "inference/solve/log_barrier.hpp"
#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/termination.hpp"
#include "modelling/model/estimands.hpp"
#include "modelling/model/log_density.hpp"

namespace thetahat::intervals {

class Profile {
 public:
  /// With a `structure`, it follows the model's support and domain constraints.
  Profile(Graph& graph, graph::Evaluator& evaluator, solve::Search& search,
          const std::vector<model::Estimand>& estimands,
          const solve::ModelStructure* structure = nullptr);

  /// For a new fit, whose objective is `least` at `point`, on these bounds.
  void begin(solve::Objective& objective, std::span<const double> point, double least,
             const std::vector<solve::ActiveBound>& bounds);
  /// After `begin`: another local optimum, around which a profile set may have another piece.
  void add_optimum(std::vector<double> point);

  struct Request {
    double critical_value;
    /// Of the estimand's variance to the one that the objective's curvature implies. The rise is
    /// divided by it (Rao and Scott 1981).
    double variance_ratio = 1;
    double null_value = not_a_number;  ///< to test, if there is one
    double level = not_a_number;
  };
  /// Replaces the Wald interval of an estimand of the parameters, and sets its p-value. If an end
  /// cannot be found, it leaves none and gives false.
  bool set_interval(std::size_t estimand, const Request& request, Estimate& estimate);
  /// Whether the last interval holds a set in several pieces.
  bool has_gap() const { return has_gap_; }

  struct Point {
    double estimand, rise;
  };
  /// The curve from left to right, out to a rise of `depth` or as far as it can be followed. Empty
  /// unless the estimate has a standard error.
  std::vector<Point> trace(std::size_t estimand, const Estimate& estimate, double depth);

 private:
  /// Places on one side of the estimate, on the scale that carries the estimand's domain to the
  /// whole line: h = origin + side * distance.
  struct Ray {
    model::LogDensity& h;
    double origin, side;
    double scale;  ///< about one standard error
    bool is_logarithmic;
    bool starts_on_bound;  ///< the estimate's h is infinite, and `origin` is some way inside
    double variance_ratio = 1;
  };

  /// A place on the profile.
  struct Probe {
    double distance, rise, derivative;
    std::vector<double> point;
    double target, stiffness;     ///< of the penalty that led there
    bool is_constrained = false;  ///< it is a minimum against a constraint

    double root() const { return std::sqrt(2 * std::max(rise, 0.0)); }
  };

  model::LogDensity& function_of(std::size_t estimand);
  void reopen_ties(std::vector<double>& point, const std::vector<double>& open) const;
  void step_off(solve::ActiveBound bound);
  Probe probe(const Ray& ray, const std::vector<double>& from, double distance, double derivative,
              double stiffness);
  bool is_minimum(const Ray& ray, const Probe& at);
  double scale_at_centre(model::LogDensity& h);
  double rise_at(const Ray& ray, const std::vector<double>& point);
  /// An end's distance, and the last point on the way that is within the interval.
  struct End {
    double distance;
    std::vector<double> point;
  };
  std::optional<End> find_end(const Ray& ray, double critical_value,
                              const std::vector<double>& from);
  std::optional<std::vector<double>> across_pole(const Ray& ray, const End& end, const End& other);
  void add_through_infinity(const End& end, std::vector<std::vector<double>>& seeds) const;
  void take_in_other_pieces(const Ray& ray, double critical_value, End& end, const End& other);
  double root_at(const Ray& ray, double distance);
  std::vector<Probe> follow(const Ray& ray, double depth);

  Graph& graph_;
  graph::Evaluator& evaluator_;
  solve::Search& search_;
  const std::vector<model::Estimand>& estimands_;
  std::vector<std::unique_ptr<model::LogDensity>> functions_;  ///< each estimand's h

  std::unique_ptr<solve::LogBarrier> barrier_;  ///< or null

  solve::Objective* objective_ = nullptr;
  double least_ = 0;
  std::vector<solve::ActiveBound> bounds_;
  std::vector<double> centre_;  ///< the optimum, moved a little off its bounds
  std::vector<std::vector<double>> optima_;
  bool has_gap_ = false;
};

}  // namespace thetahat::intervals
