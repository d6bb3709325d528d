// The exact likelihood of a normal linear mixed model, y = X b + Z u + e.
//
// With V the covariance of y, the mixed model equations give log det V, and [X y]' V^-1 [X y] as
// their reduced border. Unless the rows' sds have parameters of their own, the equations are summed
// once for a data set, and an evaluation never reads the rows.
#pragma once
#include "inference/marginal/generalised_inverse.hpp"
#include "inference/marginal/integrator.hpp"

namespace thetahat::marginal {

/// V = Z G Z' + scale / precision.
struct Variances {
  double scale = 1;
  std::vector<double> covariances;  ///< each grouping's triangle in turn
  std::vector<double> precisions;   ///< for each row; empty if they have no parameters

  bool operator==(const Variances&) const = default;
};

class LinearMixed final : public Integrator {
 public:
  explicit LinearMixed(const Workspace& space);

  void load(bool has_new_levels, Rows which) override;
  double evaluate(std::span<const double> parameters, double* gradient) override;
  void improve_start(std::span<double> parameters) override;
  Modes modes_at(std::span<const double> parameters) override;

  const std::vector<std::uint32_t>& coefficients() const { return form_.coefficients; }
  /// The parameters of V.
  const std::vector<std::uint32_t>& variance_parameters() const { return variance_parameters_; }

  const Variances& variances_at(std::span<const double> parameters);
  /// False unless they are possible.
  bool factor(const Variances& variances);

  // These speak of the last variances that were factored.
  /// X'V^-1 X.
  double information(std::size_t i, std::size_t j) const {
    return system_.reduced_border()[i * (coefficients().size() + 1) + j] / scale_;
  }
  /// Its inverse, under a restricted likelihood.
  const std::vector<double>& coefficient_covariance() const { return covariance_.inverse; }
  /// log det V, and under a restricted likelihood also log det(X'V^-1 X).
  double log_determinant() const { return log_determinant_; }
  /// The variance with which a level's own rows would estimate a variable.
  double sampling_variance(std::size_t variable) const { return scale_ / informations_[variable]; }
  /// Whether there is an average information, which needs rows whose sds have no parameters.
  bool has_average_information() const { return row_slopes_.empty(); }
  /// After an evaluation: r'V^-1 dV V^-1 dV V^-1 r / 2 for each pair of these changes of the
  /// parameters. It is near the information, but needs no further factor (Gilmour, Thompson and
  /// Cullis 1995).
  std::vector<double> average_information(const std::vector<std::vector<double>>& changes);

 private:
  /// The derivative of the scale (0), of an entry of the covariances (from 1), or of the
  /// precisions.
  struct Slope {
    std::size_t variance;
    std::uint32_t parameter;
    const double* value;
  };

  void sum_rows(const double* precisions);
  bool set_factors(const Variances& variances);
  void invert_information();

  double take_residual(std::span<const double> parameters);
  void invert();
  void sum_level_blocks(std::size_t grouping, double* sums) const;
  void fill_gradient(double squares, double* gradient);
  void add_row_gradient(double* gradient);
  double move_modes(const std::vector<double>& change, std::vector<double>& modes);
  double solve_coefficients(std::span<double> parameters);

  Workspace space_;
  const model::LinearForm& form_;
  EffectSystem system_;
  std::size_t variable_count_;
  graph::Tape *columns_, *variance_tape_;  ///< Z, X, y, the weights; and the variances
  std::vector<Slope> slopes_, row_slopes_;
  std::vector<std::uint32_t> variance_parameters_;
  const double* precisions_;

  // Of the data set. The outcome is less X times `origin_`, as its square would lose digits.
  bool is_summed_ = false, is_restricted_ = false;
  std::vector<double> origin_, informations_;
  numerics::Buffer outcome_, weighted_;
  double total_weight_ = 0, log_precisions_ = 0;

  // Of the last evaluation.
  Variances variances_, factored_;
  bool is_factored_ = false;
  double scale_ = 1, log_determinant_ = 0, rank_ = 0;
  std::vector<std::vector<double>> roots_;  ///< by grouping, of G / scale
  GeneralisedInverse covariance_;
  std::vector<double> combination_, reduced_, adjoint_, by_variance_, small_;
};

}  // namespace thetahat::marginal
