// Runs an optimizer plugin on a centred and scaled copy of an estimator's objective.
#pragma once

#include <thetahat/abi.h>

#include <memory>
#include <vector>

#include "base/loader/options.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::solve {

struct OptimizerChoice {
  const th_optimizer* optimizer = nullptr;
  loader::OptionValues options;
};

class Search {
 public:
  /// Throws a PluginError if the optimizer refuses. `choice` must outlive it.
  Search(const OptimizerChoice& choice, const model::Transform& coordinates);

  /// For a new data set. The objective is multiplied by `gain` before anything is asked of it.
  void begin(std::uint64_t seed, double gain);

  /// For a search from another start on the same data: it forgets its origin and what it holds.
  void restart();

  /// Moves the coordinates that are not held.
  void minimize(const th_objective& objective, double* point);

  /// The objective times the gain, in which a held coordinate is at its optimum with curvature 1.
  double evaluate(const th_objective& objective, const double* point, double* gradient = nullptr,
                  double* hessian = nullptr) const;

  /// Likewise for an objective with residuals. The Jacobian has no rows for held coordinates.
  double residuals(const th_objective& objective, const double* point, double* values,
                   double* jacobian);

  bool is_held(std::size_t coordinate) const { return held_[coordinate] != 0; }
  void hold(std::size_t coordinate, bool held) { held_[coordinate] = held ? 1 : 0; }

  /// Where the data set's first search started, and each coordinate's unit there: its standard
  /// error given the others, but at most 1 for a log or a logit.
  const std::vector<double>& origin() const { return origin_; }
  const std::vector<double>& unit() const { return unit_; }
  /// Takes the origin and the units at `point`, unless a search has taken them.
  void anchor(const th_objective& objective, const double* point);

  bool has_default_options() const { return has_default_options_; }
  double gain() const { return gain_; }
  void set_gain(double gain) { gain_ = gain; }
  std::size_t iterations() const { return iterations_; }

 private:
  void prepare();
  void measure(const th_objective& objective, const double* point, std::vector<double>& units);
  void keep_zero();
  void place(const double* scaled);
  void scale_all(auto n, double* gradient, double* hessian) const;
  double evaluate_scaled(const double* scaled, double* gradient, double* hessian);
  double residuals_scaled(const double* scaled, double* values, double* jacobian);

  const th_optimizer* optimizer_;
  const loader::OptionValues& options_;
  std::unique_ptr<void, void (*)(void*)> state_{nullptr, nullptr};
  bool is_prepared_ = false;
  const model::Transform& coordinates_;
  bool has_default_options_;

  std::uint64_t seed_ = 0;
  double gain_ = 1;
  bool anchored_ = false;
  std::size_t iterations_ = 0;
  std::vector<char> held_;
  std::vector<double> origin_, unit_;

  // Of the search in progress.
  const th_objective* objective_ = nullptr;
  std::vector<std::size_t> free_;
  std::vector<double> centre_, slope_, scaled_, point_, gradient_, hessian_;
  std::vector<double> residuals_, jacobian_;
};

}  // namespace thetahat::solve
