// The log density of the outcomes and the standard variables z, as a sum over rows of f, less z'z/2
// for the variables that are normal. The prior of any other is shared out among its level's rows.
#pragma once
#include <memory>

#include "inference/marginal/standard_variables.hpp"

namespace thetahat::marginal {

/// A list of effects is laid out as in SystemLayout.
class JointDensity {
 public:
  explicit JointDensity(const Workspace& space);

  void load(bool has_new_levels);
  EffectSystem& system() { return system_; }
  const SystemLayout& layout() const { return system_.layout(); }
  StandardVariables& variables() { return variables_; }
  /// Whether f is quadratic in z, so that Laplace's approximation is exact.
  bool is_quadratic() const { return is_quadratic_; }

  /// Evaluates the rows at these effects, with derivatives by z up to `order`.
  void evaluate(const std::vector<double>& effects, int order);
  // These speak of that evaluation, and must be given the same effects.
  double total(const std::vector<double>& effects) const;
  /// For a single grouping.
  double of_group(std::size_t group, const std::vector<double>& effects) const;
  void copy_gradient(const std::vector<double>& effects, std::vector<double>& gradient) const;
  /// Puts minus the Hessian of f into the system.
  void sum_curvature();

  /// Moves `effects` to the mode by Newton's method, and leaves the system factored there. Gives
  /// the log density, or -infinity. If they are empty, it starts from the effects' typical values.
  double find_modes(std::vector<double>& effects);
  /// Whether they need only be exact enough to steer a search.
  void set_rough(bool is_rough) { is_rough_ = is_rough; }

  // The derivatives of an integral by the parameters are those of a sum over rows of
  //   weight f + direction' df/dz + trace(covariance d2f/dz2) / 2,
  // with these three columns held fixed.
  double* weights() { return weights_.values; }
  double* covariance(std::size_t k, std::size_t l) {
    return covariances_[k * (k + 1) / 2 + l].values;
  }
  /// Adds the derivatives of the last term by z, at the effects of the last evaluation.
  void add_third_derivatives(std::vector<double>& by_effect);
  /// Adds the derivatives by the parameters of the first term, or with `direction` of all three.
  void add_gradient(const std::vector<double>* direction, double* gradient);

 private:
  Node row_density();
  double prior_term(const double* effects, std::size_t grouping, std::size_t levels) const;
  void start_effects(std::vector<double>& effects);
  double climb(std::vector<double>& effects);

  Workspace space_;
  EffectSystem system_;
  StandardVariables variables_;
  std::size_t count_;
  std::vector<graph::RowCopy::OwnColumn> shares_, directions_, covariances_;
  graph::RowCopy::OwnColumn weights_;
  numerics::Buffer minus_ones_;
  bool is_quadratic_ = true, is_rough_ = false;

  std::array<graph::Tape*, 3> tapes_{};  ///< by order: f, its gradient, its Hessian's triangle
  graph::Tape *last_ = nullptr, *third_ = nullptr, *starts_ = nullptr;
  std::unique_ptr<graph::SumOfTerms> weighted_, corrected_;
  std::vector<double> by_parameter_, gradient_, step_, trial_;
};

}  // namespace thetahat::marginal
