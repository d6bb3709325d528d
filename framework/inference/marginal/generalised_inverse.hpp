// The inverse of the coefficients' information. A coefficient that the others determine is left
// out, and the solver then finds it not identified.
#pragma once

#include <cstddef>
#include <vector>

namespace thetahat::marginal {

class GeneralisedInverse {
 public:
  /// Of the symmetric matrix with the entries `entries[i * stride + j] / scale`, for i, j < `size`.
  void invert(const double* entries, std::size_t stride, double scale, std::size_t size);

  std::vector<double> inverse;
  double rank = 0, log_determinant = 0;  ///< of the coefficients that are kept

 private:
  bool sweep(const auto& entry, std::size_t size);

  std::vector<double> factors_;
};

}  // namespace thetahat::marginal
