#include "inference/marginal/restricted_errors.hpp"

#include <algorithm>
#include <cmath>

#include <numeric>
#include "base/numerics/matrix.hpp"
#include "inference/marginal/small_matrices.hpp"
#include "modelling/distributions/triangle.hpp"

namespace thetahat::marginal {
namespace {

/// The derivatives are differences over this part of each variance, to which a level's sampling
/// variance is added. A singular covariance is first moved so many such steps inside.
constexpr double variance_step = 1e-4, steps_inside = 5;
constexpr double parameter_step = 1e-6;  ///< for the direction in which a parameter moves V
constexpr double least_independence = 1e-5;

/// The variances as one list in which V is linear: each row's, or their scale; then the
/// covariances.
class LinearVariances {
 public:
  LinearVariances(LinearMixed& model, const model::MarginalModel& marginal,
                  std::span<const double> parameters)
      : model_(model),
        shape_(model.variances_at(parameters)),
        centre_(as_list(shape_)),
        sizes_(centre_) {
    model.factor(shape_);
    std::size_t first = centre_.size() - shape_.covariances.size();
    for (const model::Grouping& grouping : marginal.groupings) {
      add_sizes(grouping, first);
      first += distributions::triangle_size(grouping.width);
    }
    for (const std::uint32_t i : model.variance_parameters()) add_direction(parameters, i);
  }

  std::size_t count() const { return directions_.size(); }

  /// C and then the log determinant, after these many steps in two directions.
  std::vector<double> at(std::size_t i, double along_i, std::size_t j, double along_j) {
    Variances moved = shape_;
    const std::size_t rows = centre_.size() - moved.covariances.size();
    for (std::size_t k = 0; k < centre_.size(); ++k) {
      const double value = centre_[k] + along_i * directions_[i][k] + along_j * directions_[j][k];
      if (k >= rows) moved.covariances[k - rows] = value;
      if (k < rows && moved.precisions.empty()) moved.scale = value;
      if (k < rows && !moved.precisions.empty()) moved.precisions[k] = moved.scale / value;
    }
    const bool is_possible = model_.factor(moved);
    std::vector<double> values = model_.coefficient_covariance();
    values.push_back(is_possible ? model_.log_determinant() : not_a_number);
    return values;
  }

 private:
  static std::vector<double> as_list(const Variances& variances) {
    std::vector<double> list;
    for (const double precision : variances.precisions) list.push_back(variances.scale / precision);
    if (list.empty()) list.push_back(variances.scale);
    list.insert(list.end(), variances.covariances.begin(), variances.covariances.end());
    return list;
  }

  void add_sizes(const model::Grouping& grouping, std::size_t first) {
    const std::size_t width = grouping.width;
    const auto place = [&](std::size_t a, std::size_t b) {
      return first + distributions::triangle_place(a, b);
    };
    const auto size = [&](std::size_t a) {
      return centre_[place(a, a)] + model_.sampling_variance(grouping.first_variable + a);
    };
    std::vector<double> shrunk(width * width);
    for (std::size_t a = 0; a < width; ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        sizes_[place(a, b)] = std::sqrt(size(a) * size(b));
        shrunk[a * width + b] =
            centre_[place(a, b)] - (a == b ? steps_inside * variance_step * size(a) : 0);
      }
    }
    if (take_cholesky(width, shrunk.data()) > 0) return;
    for (std::size_t a = 0; a < width; ++a)
      centre_[place(a, a)] += steps_inside * variance_step * size(a);
  }

  void add_direction(std::span<const double> parameters, std::uint32_t parameter) {
    std::vector<double> moved(parameters.begin(), parameters.end());
    moved[parameter] += moved[parameter] != 0 ? parameter_step * moved[parameter] : 1;
    std::vector<double> direction = as_list(model_.variances_at(moved));
    const std::vector<double> from = as_list(shape_);
    double longest = 0;
    for (std::size_t k = 0; k < from.size(); ++k)
      longest = std::max(longest, std::abs(direction[k] -= from[k]) / sizes_[k]);
    if (!(longest > 0)) return;
    for (double& entry : direction) entry *= variance_step / longest;
    directions_.push_back(std::move(direction));
  }

  LinearMixed& model_;
  Variances shape_;
  std::vector<double> centre_, sizes_;
  std::vector<std::vector<double>> directions_;
};

}  // namespace

void RestrictedErrors::set_by_satterthwaite(const std::vector<std::uint32_t>& coefficients,
                                            const std::vector<double>& covariance,
                                            std::vector<std::vector<double>> slopes,
                                            std::vector<double> weights) {
  coefficients_ = coefficients;
  is_adjusted_ = false;
  covariance_ = covariance;
  adjustment_.assign(covariance_.size(), 0.0);
  slopes_ = std::move(slopes);
  weights_ = std::move(weights);
}

/// As V is linear, the expected information is minus half the second derivatives of the log
/// determinant.
bool RestrictedErrors::set_by_kenward_and_roger(LinearMixed& model,
                                                const model::MarginalModel& marginal,
                                                std::span<const double> parameters) {
  LinearVariances variances(model, marginal, parameters);
  set_by_satterthwaite(model.coefficients(), model.coefficient_covariance(), {}, {});
  const std::size_t count = variances.count(), entries = covariance_.size();
  if (count == 0) return true;
  is_adjusted_ = true;
  const std::vector<double> centre = variances.at(0, 0, 0, 0);
  std::vector<std::vector<double>> bends(count * count);
  std::vector<double> information(count * count), scratch(count * count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i + 1; j-- > 0;) {
      const std::vector<double> ahead = variances.at(i, 1, j, i == j ? 0 : 1);
      const std::vector<double> behind = variances.at(i, -1, j, i == j ? 0 : -1);
      std::vector<double>& bend = bends[i * count + j];
      if (i == j) slopes_.emplace_back();
      for (std::size_t k = 0; k <= entries; ++k) {
        const double along = (ahead[k] - centre[k]) + (behind[k] - centre[k]);
        bend.push_back(i == j ? along
                              : (along - bends[i * count + i][k] - bends[j * count + j][k]) / 2);
        if (i == j && k < entries) slopes_.back().push_back((ahead[k] - behind[k]) / 2);
      }
      information[i * count + j] = information[j * count + i] = -bend.back() / 2;
    }
  }
  weights_.resize(count * count);
  if (!(numerics::invert_positive_definite(information.data(), count, weights_.data(),
                                           scratch.data()) > least_independence))
    return false;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      for (std::size_t k = 0; k < entries; ++k)
        adjustment_[k] -= (i == j ? 1 : 2) * weights_[i * count + j] * bends[i * count + j][k];
    }
  }
  return true;
}

void RestrictedErrors::copy_to(std::vector<double>& covariance, std::size_t parameter_count) const {
  const std::size_t p = coefficients_.size();
  for (const std::size_t i : coefficients_) {
    for (std::size_t j = 0; j < parameter_count; ++j)
      covariance[i * parameter_count + j] = covariance[j * parameter_count + i] = 0;
  }
  for (std::size_t k = 0; k < p * p; ++k)
    covariance[coefficients_[k / p] * parameter_count + coefficients_[k % p]] =
        covariance_[k] + adjustment_[k];
}

double RestrictedErrors::product(const model::SparseVector& left, const std::vector<double>& matrix,
                                 const model::SparseVector& right) const {
  const std::size_t p = coefficients_.size();
  double sum = 0;
  for (std::size_t i = 0; i < p; ++i) {
    const double own = left[coefficients_[i]];
    for (std::size_t j = 0; j < p && own != 0; ++j)
      sum += own * matrix[i * p + j] * right[coefficients_[j]];
  }
  return sum;
}

double RestrictedErrors::degrees_of_freedom(const model::SparseVector& gradient,
                                            double variance) const {
  std::vector<double> slopes;
  slopes.reserve(slopes_.size());
  for (const std::vector<double>& slope : slopes_)
    slopes.push_back(quadratic_form(slope, gradient));
  double spread = 0;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    for (std::size_t j = 0; j < slopes.size(); ++j)
      spread += slopes[i] * weights_[i * slopes.size() + j] * slopes[j];
  }
  const double plain = variance - quadratic_form(adjustment_, gradient);
  return spread > 0 ? 2 * plain * plain / spread : infinity;
}

/// The names are those of section 4 of their paper.
std::optional<std::pair<double, double>> RestrictedErrors::scaled_f(
    std::span<const model::SparseVector> gradients) const {
  const auto is_coefficient = [this](std::uint32_t j) {
    return std::ranges::count(coefficients_, j) > 0;
  };
  const auto is_of_coefficients = [&](const model::SparseVector& each) {
    return std::ranges::all_of(each.places(), is_coefficient);
  };
  if (!is_adjusted_ || !std::ranges::all_of(gradients, is_of_coefficients)) return std::nullopt;
  const std::size_t n = gradients.size();
  const auto of_estimands = [&](const std::vector<double>& matrix) {
    std::vector<double> entries(n * n);
    for (std::size_t k = 0; k < n * n; ++k)
      entries[k] = product(gradients[k / n], matrix, gradients[k % n]);
    return entries;
  };
  std::vector<double> inverse(2 * n * n);
  if (numerics::invert_positive_definite(of_estimands(covariance_).data(), n, inverse.data(),
                                         &inverse[n * n]) == 0)
    return std::nullopt;
  std::vector<std::vector<double>> relative;  // each slope, over the covariance
  for (const std::vector<double>& slope : slopes_) {
    const std::vector<double> own = of_estimands(slope);
    relative.emplace_back(n * n);
    for (std::size_t k = 0; k < n * n; ++k)
      relative.back()[k] =
          std::inner_product(&inverse[k / n * n], &inverse[k / n * n + n], &own[k % n * n], 0.0);
  }
  double a1 = 0, a2 = 0;
  for (std::size_t pair = 0; pair < weights_.size(); ++pair) {
    const std::vector<double>&first = relative[pair / relative.size()],
          &second = relative[pair % relative.size()];
    for (std::size_t k = 0; k < n * n; ++k) {
      a1 += weights_[pair] * first[k / n * (n + 1)] * second[k % n * (n + 1)];
      a2 += weights_[pair] * first[k] * second[k % n * n + k / n];
    }
  }
  const auto q = static_cast<double>(n);
  const double b = (a1 + 6 * a2) / (2 * q), g = ((q + 1) * a1 - (q + 4) * a2) / ((q + 2) * a2);
  const double part = b / (3 * q + 2 * (1 - g)), mean = 1 / (1 - a2 / q);
  const double variance =
      2 / q * (1 + g * part) / (std::pow(1 - (q - g) * part, 2) * (1 - (q + 2 - g) * part));
  const double m = 4 + (q + 2) / (q * variance / (2 * mean * mean) - 1);
  return std::pair(m, m / (mean * (m - 2)));
}

}  // namespace thetahat::marginal
