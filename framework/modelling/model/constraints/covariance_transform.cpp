#include "modelling/model/constraints/covariance_transform.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>
#include <utility>

#include "modelling/distributions/triangle.hpp"

namespace thetahat::model {
namespace {

constexpr auto packed = distributions::triangle_place;

}  // namespace

CovarianceTransform::CovarianceTransform(compiler::Covariance members, std::size_t first_coordinate)
    : members_(std::move(members)),
      first_(first_coordinate),
      side_(distributions::triangle_side(members_.size())),
      t_(members_.size(), 1),
      d_(side_) {}

void CovarianceTransform::to_parameters(const double* point, double* parameters) {
  for (std::size_t i = 0; i < side_; ++i) {
    d_[i] = std::exp(point[first_ + packed(i, i)]);
    for (std::size_t k = 0; k < i; ++k) t_[packed(i, k)] = point[first_ + packed(i, k)];
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k <= j; ++k) sum += t_[packed(i, k)] * d_[k] * t_[packed(j, k)];
      parameters[members_[packed(i, j)]] = sum;
    }
  }
}

void CovarianceTransform::from_parameters(const double* parameters, double* point) const {
  const auto entry = [&](std::size_t i, std::size_t j) {
    return parameters[members_[packed(i, j)]];
  };
  std::vector<double> factors(side_ * side_);
  const bool is_valid = sdk::factor_ldl(side_, entry, factors.data(), sdk::reciprocal_if_positive);
  for (std::size_t i = 0; i < side_; ++i) {
    const double variance = is_valid ? 1 / factors[i * side_ + i] : entry(i, i);
    point[first_ + packed(i, i)] = variance > 0 && variance < infinity ? std::log(variance) : 0;
    for (std::size_t k = 0; k < i; ++k)
      point[first_ + packed(i, k)] = is_valid ? factors[i * side_ + k] : 0;
  }
}

double CovarianceTransform::least_unexplained(const double* point) const {
  const double* own = point + first_;
  double least = 1;
  for (std::size_t i = 0; i < side_; ++i) {
    double explained = 0;
    for (std::size_t k = 0; k < i; ++k) {
      explained +=
          own[packed(i, k)] * own[packed(i, k)] * std::exp(own[packed(k, k)] - own[packed(i, i)]);
    }
    least = std::min(least, 1 / (1 + explained));
  }
  return least;
}

/// S[i,j] is the sum over k of T[i,k] D[k] T[j,k].
template <class Visit>
void CovarianceTransform::for_each_derivative(Visit visit) const {
  for (std::size_t i = 0; i < side_; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const std::size_t parameter = members_[packed(i, j)];
      for (std::size_t k = 0; k <= j; ++k) {
        visit(parameter, first_ + packed(k, k), t_[packed(i, k)] * d_[k] * t_[packed(j, k)]);
        if (k < i) visit(parameter, first_ + packed(i, k), d_[k] * t_[packed(j, k)]);
        if (k < j) visit(parameter, first_ + packed(j, k), t_[packed(i, k)] * d_[k]);
      }
    }
  }
}

void CovarianceTransform::times_transpose(const double* in, std::size_t in_stride, double* out,
                                          std::size_t out_stride) const {
  for (std::size_t a = 0; a < members_.size(); ++a) out[(first_ + a) * out_stride] = 0;
  for_each_derivative([&](std::size_t parameter, std::size_t coordinate, double derivative) {
    out[coordinate * out_stride] += derivative * in[parameter * in_stride];
  });
}

void CovarianceTransform::times_jacobian(const double* in, std::size_t in_stride, double* out,
                                         std::size_t out_stride) const {
  for (const std::uint32_t member : members_) out[member * out_stride] = 0;
  for_each_derivative([&](std::size_t parameter, std::size_t coordinate, double derivative) {
    out[parameter * out_stride] += derivative * in[coordinate * in_stride];
  });
}

/// D[k] scales S[k,k] and each S[i,k] below it, and the Jacobian is triangular.
double CovarianceTransform::add_log_jacobian(const double* point, double* gradient) const {
  double total = 0;
  for (std::size_t k = 0; k < side_; ++k) {
    const auto power = static_cast<double>(side_ - k);
    total += power * point[first_ + packed(k, k)];
    if (gradient != nullptr) gradient[first_ + packed(k, k)] += power;
  }
  return total;
}

/// Each column k of T enters S as D[k] t t', so only coordinates of one column have mixed second
/// derivatives.
void CovarianceTransform::add_curvature(const double* gradient, const double* point_gradient,
                                        double* point_hessian, std::size_t dimension) const {
  for (std::size_t k = 0; k < side_; ++k) {
    const std::size_t scale = first_ + packed(k, k);
    point_hessian[scale * dimension + scale] += point_gradient[scale];
    for (std::size_t i = k + 1; i < side_; ++i) {
      const std::size_t a = first_ + packed(i, k);
      point_hessian[a * dimension + scale] += point_gradient[a];
      point_hessian[scale * dimension + a] += point_gradient[a];
      for (std::size_t j = k + 1; j < side_; ++j) {
        point_hessian[a * dimension + first_ + packed(j, k)] +=
            (i == j ? 2 : 1) * d_[k] * gradient[members_[packed(i, j)]];
      }
    }
  }
}

}  // namespace thetahat::model
