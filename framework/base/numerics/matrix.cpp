#include "base/numerics/matrix.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <thetahat/sizes.hpp>

namespace thetahat::numerics {
namespace {

double dot(const double* a, const double* b, std::size_t count) {
  double sum = 0;
  for (std::size_t k = 0; k < count; ++k) sum += a[k] * b[k];
  return sum;
}

/// Cholesky's L, in the lower triangle, with the reciprocals of its diagonal.
double factorise(const double* matrix, auto size, double* factor) {
  double least_share = 1;
  for (std::size_t i = 0; i < size; ++i) {
    double* const row = factor + i * size;
    for (std::size_t j = 0; j < i; ++j) {
      const double* const earlier = factor + j * size;
      row[j] = (matrix[i * size + j] - dot(row, earlier, j)) * earlier[j];
    }
    const double pivot = matrix[i * size + i] - dot(row, row, i);
    if (!(pivot > 0 && std::isfinite(pivot))) return 0;
    least_share = std::min(least_share, pivot / matrix[i * size + i]);
    row[i] = 1 / std::sqrt(pivot);
  }
  return least_share;
}

double invert(const double* __restrict matrix, auto size, double* __restrict inverse,
              double* __restrict scratch) {
  const double least_share = factorise(matrix, size, scratch);
  if (least_share == 0) return 0;
  // The upper triangle takes the transpose of L's inverse, which shares that diagonal.
  for (std::size_t j = 0; j < size; ++j) {
    double* const column = scratch + j * size;
    for (std::size_t i = j + 1; i < size; ++i) {
      const double* const row = scratch + i * size;
      column[i] = -dot(row + j, column + j, i - j) * row[i];
    }
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      inverse[i * size + j] = inverse[j * size + i] =
          dot(scratch + i * size + i, scratch + j * size + i, size - i);
    }
  }
  return least_share;
}

}  // namespace

double invert_positive_definite(const double* matrix, std::size_t size, double* inverse,
                                double* scratch) {
  return sdk::with_size(size, [&](auto n) { return invert(matrix, n, inverse, scratch); });
}

void cross_product(const std::vector<double>& root, std::size_t size, double* product) {
  std::fill_n(product, size * size, 0.0);
  for (std::size_t first = 0; first < root.size(); first += size) {
    const double* const row = &root[first];
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) product[i * size + j] += row[i] * row[j];
    }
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
