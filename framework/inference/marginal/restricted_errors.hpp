// The coefficients' covariance C = (X'V^-1 X)^-1 after REML, and their degrees of freedom.
//
// An estimand with the variance v has 2 v^2 / Var(v) of them, where Var(v) comes from the
// derivatives of C by the variances and the covariance W of those. Satterthwaite's W is the inverse
// of the observed information (Kuznetsova, Brockhoff and Christensen 2017). Kenward and Roger
// (1997) take the expected information, with V linear in the variances, and also enlarge C by -sum
// W[i, j] d2C/didj. For one estimand their degrees of freedom reduce to the same formula.
#pragma once
#include <vector>

#include <optional>
#include <utility>
#include "inference/marginal/linear_mixed.hpp"
#include "modelling/model/row_gradients.hpp"

namespace thetahat::marginal {

class RestrictedErrors {
 public:
  /// `slopes` are C's derivatives, and `weights` is W. With no slopes, an estimand's degrees of
  /// freedom are infinite.
  void set_by_satterthwaite(const std::vector<std::uint32_t>& coefficients,
                            const std::vector<double>& covariance,
                            std::vector<std::vector<double>> slopes, std::vector<double> weights);
  /// False if the expected information is singular.
  bool set_by_kenward_and_roger(LinearMixed& model, const model::MarginalModel& marginal,
                                std::span<const double> parameters);

  /// Puts C into a covariance of all parameters, where the coefficients are then uncorrelated with
  /// the rest.
  void copy_to(std::vector<double>& covariance, std::size_t parameter_count) const;
  /// `variance` is the estimand's own, which may have a part from the other parameters.
  double degrees_of_freedom(const model::SparseVector& gradient, double variance) const;
  /// Kenward and Roger's denominator and scale for the F test of several estimands. Nothing under
  /// Satterthwaite's method, or unless all are of coefficients alone.
  std::optional<std::pair<double, double>> scaled_f(
      std::span<const model::SparseVector> gradients) const;

 private:
  double quadratic_form(const std::vector<double>& matrix,
                        const model::SparseVector& gradient) const {
    return product(gradient, matrix, gradient);
  }
  double product(const model::SparseVector& left, const std::vector<double>& matrix,
                 const model::SparseVector& right) const;

  bool is_adjusted_ = false;
  std::vector<std::uint32_t> coefficients_;
  std::vector<double> covariance_, adjustment_, weights_;
  std::vector<std::vector<double>> slopes_;
};

}  // namespace thetahat::marginal
