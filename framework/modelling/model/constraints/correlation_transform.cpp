#include "modelling/model/constraints/correlation_transform.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <thetahat/linear_algebra.hpp>
#include <utility>

#include "modelling/distributions/triangle.hpp"

namespace thetahat::model {
namespace {

using distributions::place_below_diagonal;

/// log c, for the coordinate u: -log cosh(u/2).
double log_complement(double u) {
  return std::numbers::ln2 - std::abs(u) / 2 - std::log1p(std::exp(-std::abs(u)));
}

}  // namespace

CorrelationTransform::CorrelationTransform(compiler::Covariance members,
                                           std::size_t first_coordinate)
    : members_(std::move(members)),
      first_(first_coordinate),
      side_(distributions::triangle_side(members_.size()) + 1),
      partial_(members_.size()),
      factor_(side_ * side_),
      changes_(members_.size() * side_) {}

void CorrelationTransform::to_parameters(const double* point, double* parameters) {
  for (std::size_t i = 0; i < side_; ++i) {
    double* const row = &factor_[i * side_];
    double left = 1;
    for (std::size_t k = 0; k < i; ++k) {
      const std::size_t place = place_below_diagonal(i, k);
      const double complement = 1 / std::cosh(point[first_ + place] / 2);
      partial_[place] = std::tanh(point[first_ + place] / 2);
      row[k] = partial_[place] * left;
      changes_[place * side_ + k] = complement * complement * left / 2;
      left *= complement;
    }
    row[i] = left;
    for (std::size_t k = 0; k < i; ++k) {
      const std::size_t place = place_below_diagonal(i, k);
      for (std::size_t l = k + 1; l <= i; ++l)
        changes_[place * side_ + l] = -partial_[place] / 2 * row[l];
      parameters[members_[place]] = sdk::dot(row, factor_row(k), side_);
    }
  }
}

void CorrelationTransform::from_parameters(const double* parameters, double* point) const {
  const auto entry = [&](std::size_t i, std::size_t j) {
    return i == j ? 1 : parameters[members_[place_below_diagonal(i, j)]];
  };
  std::vector<double> factors(side_ * side_);
  const bool is_valid = sdk::factor_ldl(side_, entry, factors.data(), sdk::reciprocal_if_positive);
  for (std::size_t i = 1; i < side_; ++i) {
    double later = 1 / factors[i * side_ + i];  // the sum of squares of the rest of the row of L
    for (std::size_t k = i; k-- > 0;) {
      const double element = factors[i * side_ + k] / std::sqrt(factors[k * side_ + k]);
      point[first_ + place_below_diagonal(i, k)] =
          is_valid ? 2 * std::asinh(element / std::sqrt(later)) : 0;
      later += element * element;
    }
  }
}

double CorrelationTransform::least_unexplained(const double* point) const {
  double least = 0;
  for (std::size_t i = 1; i < side_; ++i) {
    double log_diagonal = 0;
    for (std::size_t k = 0; k < i; ++k)
      log_diagonal += log_complement(point[first_ + place_below_diagonal(i, k)]);
    least = std::min(least, log_diagonal);
  }
  return std::exp(2 * least);
}

template <class Visit>
void CorrelationTransform::for_each_derivative(Visit visit) const {
  for (std::size_t i = 1; i < side_; ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      const std::size_t place = place_below_diagonal(i, k);
      for (std::size_t j = k; j < side_; ++j) {
        if (j == i) continue;
        visit(members_[place_below_diagonal(i, j)], first_ + place,
              sdk::dot(change_by(place), factor_row(j), side_));
      }
    }
  }
}

void CorrelationTransform::times_transpose(const double* in, std::size_t in_stride, double* out,
                                           std::size_t out_stride) const {
  for (std::size_t a = 0; a < members_.size(); ++a) out[(first_ + a) * out_stride] = 0;
  for_each_derivative([&](std::size_t parameter, std::size_t coordinate, double derivative) {
    out[coordinate * out_stride] += derivative * in[parameter * in_stride];
  });
}

void CorrelationTransform::times_jacobian(const double* in, std::size_t in_stride, double* out,
                                          std::size_t out_stride) const {
  for (const std::uint32_t member : members_) out[member * out_stride] = 0;
  for_each_derivative([&](std::size_t parameter, std::size_t coordinate, double derivative) {
    out[parameter * out_stride] += derivative * in[coordinate * in_stride];
  });
}

/// The Jacobian is triangular, and its determinant is the product of c[i,k]^(side - k) / 2.
double CorrelationTransform::add_log_jacobian(const double* point, double* gradient,
                                              double* hessian, std::size_t dimension) const {
  double total = 0;
  for (std::size_t i = 1; i < side_; ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      const std::size_t j = first_ + place_below_diagonal(i, k);
      const auto power = static_cast<double>(side_ - k);
      const double z = partial_[j - first_];
      total += power * log_complement(point[j]) - std::numbers::ln2;
      if (gradient != nullptr) gradient[j] -= power * z / 2;
      if (hessian != nullptr) hessian[j * dimension + j] -= power * (1 - z * z) / 4;
    }
  }
  return total;
}

/// Coordinates of two rows meet only in those rows' correlation. Within a row, an earlier
/// coordinate scales all that a later one moves.
void CorrelationTransform::add_curvature(const double* gradient, double* point_hessian,
                                         std::size_t dimension) const {
  const auto add = [&](std::size_t a, std::size_t b, double amount) {
    point_hessian[(first_ + a) * dimension + first_ + b] += amount;
    if (a != b) point_hessian[(first_ + b) * dimension + first_ + a] += amount;
  };
  std::vector<double> by_row(side_);  // the gradient by row i of L
  for (std::size_t i = 1; i < side_; ++i) {
    std::ranges::fill(by_row, 0.0);
    for (std::size_t j = 0; j < side_; ++j) {
      for (std::size_t l = 0; l <= j && j != i; ++l)
        by_row[l] += gradient[members_[place_below_diagonal(i, j)]] * factor_row(j)[l];
    }
    for (std::size_t k = 0; k < i; ++k) {
      const std::size_t a = place_below_diagonal(i, k);
      const double z = partial_[a];
      const double later = sdk::dot(&by_row[k + 1], factor_row(i) + k + 1, i - k);
      add(a, a, (2 * z * z - 1) / 4 * later - z * by_row[k] * change_by(a)[k]);
      const double slope = sdk::dot(by_row.data(), change_by(a), side_);
      for (std::size_t b = a - k; b < a; ++b) add(a, b, -partial_[b] / 2 * slope);
      for (std::size_t j = 1, b = 0; j < i; ++j) {
        const double shared = gradient[members_[place_below_diagonal(i, j)]];
        for (std::size_t l = 0; l < j; ++l, ++b)
          add(a, b, shared * sdk::dot(change_by(a), change_by(b), side_));
      }
    }
  }
}

}  // namespace thetahat::model
