#include "base/numerics/matrix.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <thetahat/elimination_order.hpp>
#include <thetahat/linear_algebra.hpp>
#include <thetahat/sizes.hpp>

#include "base/numerics/dense.hpp"

namespace thetahat::numerics {
namespace {

/// A^-1 = M' D^-1 M, where M is the inverse of L.
double invert(const double* __restrict matrix, auto size, double* __restrict inverse,
              double* __restrict factors) {
  double least_fraction = 1;
  const auto entry = [&](std::size_t i, std::size_t j) { return matrix[i * size + j]; };
  const auto reciprocal = [&](double pivot, double diagonal) {
    least_fraction = std::min(least_fraction, pivot / diagonal);
    return sdk::reciprocal_if_positive(pivot, diagonal);
  };
  if (!sdk::factor_ldl(size, entry, factors, reciprocal)) return 0;

  // The upper triangle takes M'.
  for (std::size_t j = 0; j < size; ++j) {
    double* const column = factors + j * size;
    for (std::size_t i = j + 1; i < size; ++i) {
      const double* const row = factors + i * size;
      column[i] = -(row[j] + sdk::dot(row + j + 1, column + j + 1, i - j - 1));
    }
  }
  // The first row of the result holds each row of M' D^-1 in turn, until it is the last to be set.
  double* const scaled = inverse;
  for (std::size_t i = size; i-- > 0;) {
    const std::size_t after = size - i - 1;
    for (std::size_t k = i + 1; k < size; ++k)
      scaled[k] = factors[i * size + k] * factors[k * size + k];
    for (std::size_t j = 0; j <= i; ++j) {
      const double* const other = factors + j * size;
      inverse[i * size + j] = factors[i * size + i] * (j == i ? 1 : other[i]) +
                              sdk::dot(scaled + i + 1, other + i + 1, after);
    }
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) inverse[j * size + i] = inverse[i * size + j];
  }
  return least_fraction;
}

/// The same for a matrix of mostly zeros, taken in `order`. M is then mostly zeros too, so it is
/// built from its rows, and A^-1 is the sum of their outer products.
double invert_sparse(const double* matrix, const std::vector<std::size_t>& order, double* inverse,
                     double* factors) {
  const std::size_t size = order.size();
  double least_fraction = 1;
  const auto entry = [&](std::size_t i, std::size_t j) {
    return matrix[order[i] * size + order[j]];
  };
  const auto reciprocal = [&](double pivot, double diagonal) {
    least_fraction = std::min(least_fraction, pivot / diagonal);
    return sdk::reciprocal_if_positive(pivot, diagonal);
  };
  if (!sdk::factor_ldl(size, entry, factors, reciprocal)) return 0;

  std::fill_n(inverse, size * size, 0.0);
  std::vector<std::vector<std::pair<std::size_t, double>>> rows(size);
  std::vector<double> row(size);
  for (std::size_t i = 0; i < size; ++i) {
    std::ranges::fill(row, 0.0);
    row[order[i]] = 1;
    for (std::size_t k = 0; k < i; ++k) {
      const double multiple = factors[i * size + k];
      if (multiple == 0) continue;
      for (const auto& [place, value] : rows[k]) row[place] -= multiple * value;
    }
    for (std::size_t place = 0; place < size; ++place) {
      if (row[place] != 0) rows[i].emplace_back(place, row[place]);
    }
    for (const auto& [place, value] : rows[i]) {
      for (const auto& [other, its_value] : rows[i])
        inverse[place * size + other] += value * its_value * factors[i * size + i];
    }
  }
  return least_fraction;
}

}  // namespace

double invert_positive_definite(const double* matrix, std::size_t size, double* inverse,
                                double* scratch) {
  if (const std::vector<std::size_t> order = sdk::elimination_order(matrix, size); !order.empty())
    return invert_sparse(matrix, order, inverse, scratch);
  return sdk::with_size(size, [&](auto n) { return invert(matrix, n, inverse, scratch); });
}

void cross_product(const std::vector<double>& root, std::size_t size, double* product) {
  if (size >= fewest_columns_to_multiply)
    return multiply(root.data(), 1, size, root, size, true, product);
  std::fill_n(product, size * size, 0.0);
  for (std::size_t first = 0; first < root.size(); first += size) {
    const double* const row = &root[first];
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j) product[i * size + j] += row[i] * row[j];
    }
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) product[j * size + i] = product[i * size + j];
  }
}

Spectrum symmetric_spectrum(const double* matrix, std::size_t size) {
  // Eigen's blocking, and with it the bits, would otherwise follow the processor's caches.
  Eigen::setCpuCacheSizes(32L << 10, 256L << 10, 2L << 20);
  const auto rows = static_cast<Eigen::Index>(size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(Eigen::Map<const Eigen::MatrixXd>(matrix, rows, rows)));
  Spectrum spectrum;
  for (Eigen::Index k = 0; k < rows; ++k) {
    const double* const vector = &solver.eigenvectors()(0, k);
    spectrum.values.push_back(solver.eigenvalues()[k]);
    spectrum.vectors.emplace_back(vector, vector + size);
  }
  return spectrum;
}

}  // namespace thetahat::numerics
