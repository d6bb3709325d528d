// Adaptive Gauss-Hermite quadrature over the effects of one grouping (Liu and Pierce 1994; Pinheiro
// and Bates 1995). Each group's rule is centred on its mode, and scaled by the curvature there.
// With one point it is Laplace's approximation.
//
// The gradient is exactly that of the rule, and so allows for how the mode and the scale move with
// the parameters.
#pragma once
#include "inference/marginal/joint_density.hpp"

namespace thetahat::marginal {

/// A product rule for the standard normal in some dimensions.
struct HermiteRule {
  HermiteRule(std::size_t points, std::size_t dimensions);

  std::vector<double> nodes;        ///< one point after another
  std::vector<double> log_weights;  ///< over the normal's density, but for its constant
};

class Quadrature {
 public:
  /// It must outlive this.
  explicit Quadrature(JointDensity& density) : density_(&density) {}

  /// For a new data set.
  void forget() { modes_.clear(); }

  /// At the evaluator's parameters, and with any classes as they are set. The rule must last until
  /// the gradient has been taken.
  void evaluate(const HermiteRule& rule);
  /// Each group's log likelihood. They are -infinity if any mode could not be found.
  const std::vector<double>& values() const { return values_; }
  /// Adds the gradient of the sum of the groups' values times their weights.
  void add_gradient(const std::vector<double>& weights, double* gradient);

  /// Empty if they could not be found.
  const std::vector<double>& modes() const { return modes_; }
  const std::vector<double>& covariances() const { return covariances_; }

 private:
  void move_to_node(std::size_t node);
  void add_node(std::size_t node, const std::vector<double>& weights, double* gradient);

  JointDensity* density_;
  const HermiteRule* rule_ = nullptr;
  std::size_t width_ = 0;
  // By group. `roots_` are the Cholesky factors of `covariances_`.
  std::vector<double> modes_, covariances_, roots_, values_;
  std::vector<double> shares_;  ///< of each node in each group's integral
  std::vector<double> moved_, slopes_, by_mode_, by_scale_, direction_, small_;
};

}  // namespace thetahat::marginal
