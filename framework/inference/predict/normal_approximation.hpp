// The normal distribution that stands for the error in a fit's working parameters.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/solve/solution.hpp"
#include "modelling/model/row_gradients.hpp"

namespace thetahat::predict {

/// What a fit knows of that error. All of it must last while the fit predicts.
struct FitError {
  std::span<const compiler::Parameter> parameters;
  std::span<const double> values;
  const solve::Covariance* covariance = nullptr;  ///< null if there is none
  bool has_active_bounds = false;  ///< a parameter without a variance is then one that is held
  double degrees_of_freedom = infinity;        ///< of the covariance
  double scale_degrees_of_freedom = infinity;  ///< of the outcome's sd, after least squares
  /// Under quasi-likelihood, the factor on the family's variance. NaN if the rows do not give it.
  std::optional<double> dispersion;
};

class NormalApproximation {
 public:
  explicit NormalApproximation(const FitError& error);

  const FitError& error() const { return error_; }

  /// Whether a function with this gradient depends on a parameter that is held on a bound.
  bool reads_held_parameter(const model::SparseVector& gradient) const;
  /// Sets `product` to V g.
  void multiply(const model::SparseVector& gradient, model::SparseVector& product) const;
  /// The parameters moved by `factor` times `change`, each on its own unconstrained scale.
  std::vector<double> moved(const model::SparseVector& change, double factor) const;

 private:
  struct Entry {
    std::uint32_t column;
    double value;
  };

  FitError error_;
  std::vector<std::uint32_t> held_;
  std::vector<std::vector<Entry>> rows_;  ///< of V, without its zeros
};

/// The sum of a[i] b[i].
double inner_product(const model::SparseVector& a, const model::SparseVector& b);

}  // namespace thetahat::predict
