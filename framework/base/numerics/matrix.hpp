// Dense symmetric matrices, stored row after row. Fits are mostly tiny, so the common steps are
// plain loops that allocate nothing.
#pragma once

#include <cstddef>
#include <vector>

namespace thetahat::numerics {

/// Inverts a positive definite matrix of `size` rows; `scratch` holds size^2 numbers.
///
/// Returns the least ratio of a Cholesky pivot to its diagonal entry: 1 - R^2 of the coordinate
/// that the earlier coordinates explain best, which no change of units moves. If a pivot is not
/// positive, the result is 0 and `inverse` is not set.
double invert_positive_definite(const double* matrix, std::size_t size, double* inverse,
                                double* scratch);

/// B'B, for a B of `size` columns.
void cross_product(const std::vector<double>& root, std::size_t size, double* product);

struct Spectrum {
  std::vector<double> values;                ///< from the least
  std::vector<std::vector<double>> vectors;  ///< unit eigenvectors, one for each value
};

Spectrum symmetric_spectrum(const double* matrix, std::size_t size);

}  // namespace thetahat::numerics
