// Firth's (1993) penalised likelihood, with Jeffreys's penalty: log likelihood + log det(I)/2. The
// information is I = Z'Z, where a row of Z is the gradient of that row's mean over its sd.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <thetahat/estimator.hpp>
#include <thetahat/linear_algebra.hpp>

namespace thetahat {
namespace {

class Firth {
 public:
  static constexpr auto name = "firth";
  static constexpr auto summary =
      "Maximum likelihood with Jeffreys's penalty, which is finite under separation";
  static constexpr auto flags = TH_ESTIMATOR_LIKELIHOOD | TH_ESTIMATOR_STATEMENTS |
                                TH_ESTIMATOR_PENALISED | TH_ESTIMATOR_ONE_OPTIMUM;
  static constexpr auto optimizer = "newton";

  explicit Firth(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        size_(model_.dimension()),
        objective_(sdk::objective_of(*this, size_)),
        factors_(size_ * size_),
        steps_(size_) {
    if (size_ > most_parameters) throw std::invalid_argument("it takes at most 100 parameters");
    if (!model_.are_weights_counts())
      throw std::invalid_argument(
          "its penalty depends on the weights' scale, so they must be counts of rows");
    for (std::size_t k = 0; k < model_.statement_count(); ++k) {
      const sdk::Statement statement = model_.statement(k);
      const std::string family = statement.family();
      if (family != "bernoulli" && family != "binomial" && family != "poisson")
        throw std::invalid_argument(
            "it is for bernoulli, binomial and poisson outcomes, and this is " + family);
      moments_.push_back({statement.moment(1), statement.moment(2)});
    }
  }

  void fit(sdk::FitResult result) {
    rows_ = model_.rows();
    const double* const weights = model_.weights();
    weights_.assign(rows_, 1);
    if (weights != nullptr) std::copy_n(weights, rows_, weights_.begin());
    total_weight_ = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    result.set_optimum(objective_);
    if (size_ == 0) return;
    model_.start(result.point());
    if (!std::isfinite(log_root_of_information({result.point(), result.point() + size_}, nullptr)))
      throw sdk::Failure(
          TH_FAILURE_NOT_IDENTIFIED,
          "the information is singular, so the data do not identify every parameter");
    model_.minimize(objective_, result.point());
  }

  double evaluate(const double* point, double* gradient, double* hessian) {
    const double log_likelihood = model_.log_likelihood(point, gradient, hessian);
    if (!std::isfinite(log_likelihood)) return infeasible;
    std::vector<double> at(point, point + size_), slope(size_), moved(size_);
    const double penalty =
        log_root_of_information(at, gradient != nullptr ? slope.data() : nullptr);
    if (!std::isfinite(penalty)) return infeasible;
    for (std::size_t j = 0; gradient != nullptr && j < size_; ++j)
      gradient[j] = -(gradient[j] + slope[j]);
    if (hessian == nullptr) return -(log_likelihood + penalty);

    std::transform(hessian, hessian + size_ * size_, hessian, std::negate());
    const std::vector<double> steps = steps_;
    for (std::size_t j = 0; j < size_; ++j) {
      at[j] = point[j] + steps[j];
      if (!std::isfinite(log_root_of_information(at, moved.data()))) return infeasible;
      at[j] = point[j];
      for (std::size_t k = 0; k < size_; ++k) {
        const double half = (moved[k] - slope[k]) / (2 * steps[j]);
        hessian[j * size_ + k] -= half;
        hessian[k * size_ + j] -= half;
      }
    }
    return -(log_likelihood + penalty);
  }

 private:
  static constexpr std::size_t most_parameters = 100;
  static constexpr double infeasible = std::numeric_limits<double>::infinity();
  /// Differences are over this part of the standard error that one row would give.
  static constexpr double difference_step = 1e-5;

  struct Moments {
    sdk::Quantity mean, variance;
  };

  std::size_t length() const { return rows_ * moments_.size(); }

  /// Z at `point`, one coordinate after another. A row whose outcome is certain tells nothing.
  void fill(const std::vector<double>& point, std::vector<double>& z) {
    z.resize(size_ * length());
    values_.resize(rows_);
    jacobian_.resize(size_ * rows_);
    for (std::size_t k = 0; k < moments_.size(); ++k) {
      const auto [mean, variance] = moments_[k];
      mean.evaluate(point.data(), values_.data(), jacobian_.data());
      variance.evaluate(point.data(), values_.data());
      if (!variance.is_by_row()) std::fill(values_.begin() + 1, values_.end(), values_[0]);
      for (std::size_t i = 0; i < rows_; ++i)
        values_[i] =
            weights_[i] > 0 && values_[i] > 0 ? std::sqrt(weights_[i]) / std::sqrt(values_[i]) : 0;
      const bool is_by_row = mean.is_by_row();
      for (std::size_t j = 0; j < size_; ++j) {
        double* const column = &z[j * length() + k * rows_];
        for (std::size_t i = 0; i < rows_; ++i)
          column[i] = values_[i] == 0 ? 0 : values_[i] * jacobian_[is_by_row ? j * rows_ + i : j];
      }
    }
  }

  /// log det(Z'Z)/2, whose derivative is the inner product of Z (Z'Z)^-1 with that of Z.
  double log_root_of_information(std::vector<double> point, double* gradient) {
    fill(point, z_);
    const std::size_t n = length();
    double value = 0;
    const auto information = [&](std::size_t j, std::size_t k) {
      return sdk::dot(&z_[j * n], &z_[k * n], n);
    };
    const auto take_pivot = [&](double pivot, double diagonal) -> std::optional<double> {
      if (!(pivot > least_pivot * diagonal)) return std::nullopt;
      value += std::log(pivot) / 2;
      return 1 / pivot;
    };
    if (!sdk::factor_ldl(size_, information, factors_.data(), take_pivot)) return -infeasible;
    if (gradient == nullptr) return value;

    solved_.resize(z_.size());
    std::vector<double> row(size_);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < size_; ++j) row[j] = z_[j * n + i];
      sdk::solve_ldl(size_, factors_.data(), row.data());
      for (std::size_t j = 0; j < size_; ++j) solved_[j * n + i] = row[j];
    }
    for (std::size_t j = 0; j < size_; ++j)
      steps_[j] = difference_step * std::sqrt(total_weight_ / information(j, j));
    for (std::size_t j = 0; j < size_; ++j) {
      const double centre = point[j];
      gradient[j] = 0;
      for (const double step : {-steps_[j], steps_[j]}) {
        point[j] = centre + step;
        fill(point, moved_);
        for (std::size_t i = 0; i < moved_.size(); ++i) moved_[i] -= z_[i];
        gradient[j] += sdk::dot(solved_.data(), moved_.data(), moved_.size()) / (2 * step);
      }
      point[j] = centre;
    }
    return value;
  }

  /// Under this part of its diagonal, a pivot shows that the parameters are not identified.
  static constexpr double least_pivot = 1e-12;

  sdk::Model model_;
  std::size_t size_, rows_ = 0;
  th_objective objective_;
  std::vector<Moments> moments_;
  double total_weight_ = 0;
  std::vector<double> factors_, steps_, weights_, values_, jacobian_, z_, solved_, moved_;
};

THETAHAT_ESTIMATOR(Firth)

}  // namespace
}  // namespace thetahat
