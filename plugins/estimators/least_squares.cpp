// Least squares, for y ~ normal(f, s k): f is any function of the parameters and the data, k is a
// known function of the data, and s is known or has a parameter of its own.
//
//   S = sum w ((y - f) / k)^2      n = sum w      s^2 = S / (n - p)      covariance = s^2 (J'J)^-1
//
// J is the Jacobian of the weighted residuals by the p parameters of f. If s is free, intervals use
// t on n - p degrees of freedom, and log s has the variance 1 / (2 (n - p)).
//
// Weights that are no counts have a mean c over the sample's n rows, and s^2 = S / (c (n - p)). The
// covariance stays that of the weights as given, which is the bread of the host's sandwich.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>
#include <thetahat/estimator.hpp>
#include <thetahat/linear_algebra.hpp>
#include <vector>

#include "scale_parameter.hpp"
#include "special_models.hpp"

namespace thetahat {
namespace {

/// A linear mean with more parameters and more entries in J than this is fitted from J'J, which
/// follows the sparsity of a factor. QR keeps more digits, but must hold all of J.
constexpr std::size_t most_parameters_for_qr = 100, most_entries_for_qr = 5'000'000;

sdk::Statement normal_statement(const sdk::Model& model) {
  if (model.statement_count() != 1) refuse("it fits one outcome, as y ~ normal(f, s)");
  const sdk::Statement statement = model.statement(0);
  if (statement.family() != "normal") {
    refuse("it fits y ~ normal(f, s), and this model is " + statement.family());
  }
  return statement;
}

/// Nothing if the sd is known.
std::optional<ScaleParameter> free_scale(sdk::Quantity mean, sdk::Quantity sd,
                                         std::size_t dimension) {
  std::optional<ScaleParameter> scale;
  for (std::size_t j = 0; j < dimension; ++j) {
    if (!sd.depends_on(j)) continue;
    if (mean.depends_on(j)) refuse("the sd shares a parameter with the mean");
    if (scale || !sd.factor()) refuse("the sd must be known, or one parameter times what is known");
    scale.emplace(sd.factor(), j, dimension);
  }
  return scale;
}

double length(const double* values, std::size_t count) {
  return std::sqrt(sdk::dot(values, values, count));
}

class LeastSquares {
 public:
  static constexpr auto name = "least_squares";
  static constexpr auto summary = "Linear or nonlinear least squares, for y ~ normal(f, s)";
  static constexpr auto flags = TH_ESTIMATOR_LIKELIHOOD | TH_ESTIMATOR_STATEMENTS;
  static constexpr auto optimizer = "levenberg_marquardt";

  explicit LeastSquares(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        dimension_(model_.dimension()),
        statement_(normal_statement(model_)),
        mean_(statement_.argument(0)),
        sd_(statement_.argument(1)),
        scale_(free_scale(mean_, sd_, dimension_)),
        objective_(sdk::objective_of(*this, dimension_)),
        point_(dimension_) {}

  /// The host wants an objective in standard errors, which are not known until the end. So the
  /// residuals are counted in a unit of their own size, and the search is repeated in a new unit
  /// whenever that size falls far.
  void fit(sdk::FitResult result) {
    double* const point = result.point();
    model_.start(point);
    load_rows(point);
    result.set_optimum(objective_);
    if (scale_) model_.set_aside(scale_->coordinate());
    renew_unit(point);
    for (int round = 0; round < 40; ++round) {
      const double before = unit_;
      model_.minimize(objective_, point);
      renew_unit(point);
      if (unit_ > before / 30) break;
    }
  }

  void conclude(th_conclusion& conclusion) {
    const double squares = 2 * residuals(conclusion.point, residuals_.data(), nullptr);
    conclusion.objective = squares * unit_ * unit_;
    const double s = scale_ ? estimate_scale(conclusion, unit_ * std::sqrt(squares)) : 1;
    const std::size_t own = scale_ ? scale_->coordinate() * (dimension_ + 1) : SIZE_MAX;
    for (std::size_t i = 0; i < dimension_ * dimension_; ++i) {
      if (i != own) conclusion.covariance_root[i] *= s / unit_;
    }
    if (s > 0) unit_ = s;
  }

  double residuals(const double* point, double* values, double* jacobian) const {
    const std::size_t rows = outcome_.size();
    mean_.evaluate(point, values, jacobian);
    if (!mean_.is_by_row()) {
      std::fill_n(values, rows, double{values[0]});
      for (std::size_t j = dimension_; jacobian != nullptr && j-- > 0;) {
        std::fill_n(jacobian + j * rows, rows, double{jacobian[j]});
      }
    }
    for (std::size_t i = 0; i < rows; ++i) values[i] -= outcome_[i];
    weigh(values);
    for (std::size_t j = 0; jacobian != nullptr && j < dimension_; ++j) weigh(jacobian + j * rows);
    const double value = sdk::dot(values, values, rows) / 2;
    return std::isnan(value) ? infinity : value;
  }

  /// For a fixed s the log likelihood is a multiple of S, and so supplies the exact derivatives.
  double evaluate(const double* point, double* gradient, double* hessian) {
    const double value = residuals(point, residuals_.data(), nullptr);
    if (gradient != nullptr) {
      std::copy_n(point, dimension_, point_.begin());
      if (scale_) point_[scale_->coordinate()] = start_coordinate_;
      model_.log_likelihood(point_.data(), gradient, hessian);
      const double s = scale_ ? scale_->at(point_.data()).value : 1;
      const double multiple = -(s / unit_) * (s / unit_);
      for (std::size_t i = 0; i < dimension_; ++i) gradient[i] *= multiple;
      for (std::size_t i = 0; hessian != nullptr && i < dimension_ * dimension_; ++i) {
        hessian[i] *= multiple;
      }
    }
    return scale_ ? value + scale_term(point, gradient, hessian) : value;
  }

 private:
  void load_rows(const double* start) {
    const std::size_t rows = model_.rows();
    const bool is_too_large = mean_.is_linear() && dimension_ > most_parameters_for_qr &&
                              rows * dimension_ > most_entries_for_qr;
    objective_ = sdk::objective_of(*this, dimension_);
    objective_.residual_count = is_too_large ? 0 : rows;
    if (is_too_large) objective_.residuals = nullptr;
    for (auto* column : {&outcome_, &row_factors_, &residuals_}) column->resize(rows);
    jacobian_.resize((is_too_large ? dimension_ + 1 : rows) * dimension_);
    statement_.outcome().evaluate(start, outcome_.data());
    sd_.known().evaluate(start, row_factors_.data());

    const double* const weights = model_.weights();
    total_weight_ = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const double weight = weights != nullptr ? weights[i] : 1;
      const double known = row_factors_[i];
      if (weight > 0 && !(known > 0 && known < infinity)) {
        throw std::runtime_error("the sd's known part must be positive on every row");
      }
      row_factors_[i] = weight > 0 ? std::sqrt(weight) / known : 0;
      total_weight_ += weight;
    }
    sample_size_ = model_.are_weights_counts() ? total_weight_ : model_.sample_size();
    unit_ = 1;
    residuals_ = outcome_;
    weigh(residuals_.data());
    outcome_length_ = length(residuals_.data(), rows);

    residual_weight_ = 0;
    if (scale_) start_coordinate_ = start[scale_->coordinate()];
  }

  /// A row of weight 0 does not count, even if it is NaN.
  void weigh(double* column) const {
    const double per_unit = 1 / unit_;
    for (std::size_t i = 0; i < row_factors_.size(); ++i) {
      column[i] = row_factors_[i] == 0 ? 0 : column[i] * (row_factors_[i] * per_unit);
    }
  }

  /// Sets the unit to the root mean square residual, but keeps it far above what the rounding of y
  /// and of the parameters leaves, which no search could remove.
  void renew_unit(const double* point) {
    const std::size_t rows = outcome_.size();
    const bool has_jacobian = objective_.residuals != nullptr;
    double* const store = jacobian_.data();
    const double squares = 2 * residuals(point, residuals_.data(), has_jacobian ? store : nullptr);
    if (!has_jacobian) evaluate(point, store + dimension_ * dimension_, store);
    double magnitude = outcome_length_ / unit_;
    for (std::size_t j = 0; j < dimension_; ++j) {
      magnitude += std::abs(point[j]) * (has_jacobian ? length(store + j * rows, rows)
                                                      : std::sqrt(store[j * (dimension_ + 1)]));
    }
    const double rounding = std::numeric_limits<double>::epsilon() * magnitude;
    const double weight_per_row = std::min(total_weight_ / static_cast<double>(rows), 1.0);
    const double ratio =
        std::max(std::sqrt(squares / total_weight_), 1e4 * rounding / std::sqrt(weight_per_row));
    if (std::isnormal(unit_ * ratio)) unit_ *= ratio;
  }

  /// Sets all that the conclusion says of s, and gives s. The log likelihood is the greatest one,
  /// at s^2 = S / n.
  double estimate_scale(th_conclusion& conclusion, double root_of_squares) {
    const std::size_t j = scale_->coordinate();
    std::copy_n(conclusion.point, dimension_, point_.begin());
    const bool is_exact =
        scale_->move_to(root_of_squares / std::sqrt(total_weight_), point_.data()).value == 0;
    conclusion.log_likelihood =
        is_exact ? infinity : model_.log_likelihood(point_.data(), nullptr, nullptr);

    const double degrees_of_freedom = sample_size_ - static_cast<double>(dimension_ - 1);
    residual_weight_ = degrees_of_freedom * (total_weight_ / sample_size_);
    if (!(degrees_of_freedom > 1e-9)) return conclusion.point[j] = not_a_number;
    const auto [s, derivative] =
        scale_->move_to(root_of_squares / std::sqrt(residual_weight_), conclusion.point);
    conclusion.degrees_of_freedom = degrees_of_freedom;
    const double error = 1 / (std::sqrt(2 * residual_weight_) * derivative);
    conclusion.covariance_root[j * dimension_ + j] = std::isfinite(error) ? error : 0;
    return s;
  }

  /// c (n - p) log(s / estimate)^2, which gives s its variance in a profile; 0 until s has an
  /// estimate.
  double scale_term(const double* point, double* gradient, double* hessian) {
    const std::size_t j = scale_->coordinate();
    const auto [s, derivative] =
        residual_weight_ > 0 ? scale_->at(point) : ScaleParameter::Local{unit_, 0};
    const double gap = std::log(s / unit_);
    if (gradient != nullptr) gradient[j] = 2 * residual_weight_ * gap * derivative;
    for (std::size_t k = 0; hessian != nullptr && k < dimension_; ++k) {
      hessian[j * dimension_ + k] = hessian[k * dimension_ + j] =
          k == j ? 2 * residual_weight_ * derivative * derivative : 0;
    }
    return std::isnan(gap) ? infinity : residual_weight_ * gap * gap;
  }

  sdk::Model model_;
  std::size_t dimension_;
  sdk::Statement statement_;
  sdk::Quantity mean_, sd_;
  std::optional<ScaleParameter> scale_;
  th_objective objective_;

  // Of the data set in hand.
  std::vector<double> outcome_;
  std::vector<double> row_factors_;  ///< sqrt(w) / k
  double total_weight_ = 0, sample_size_ = 0, outcome_length_ = 0;
  double residual_weight_ = 0;  ///< c (n - p), or 0 until s has an estimate
  double unit_ = 1;
  double start_coordinate_ = 0;  ///< of s
  std::vector<double> point_, residuals_;
  std::vector<double> jacobian_;  ///< or, if that is too large, J'J and then the gradient
};

THETAHAT_ESTIMATOR(LeastSquares)

}  // namespace
}  // namespace thetahat
