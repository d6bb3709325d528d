// Weighted points that stand for a standard normal far better than as many random draws.
#pragma once

#include <cstddef>
#include <vector>

namespace thetahat::posterior {

struct WeightedPoints {
  std::size_t dimension = 0;
  std::vector<double> numbers;  ///< one point after another
  std::vector<double> weights;  ///< they sum to 1

  std::size_t size() const { return weights.size(); }
  const double* operator[](std::size_t i) const { return numbers.data() + i * dimension; }
};

/// Sobol's sequence through the normal quantile. In few dimensions the points are spread wider
/// than the normal and weighted back, so that they reach its tails. `count` is a power of 2.
WeightedPoints normal_points(std::size_t dimension, std::size_t count);
/// Likewise, but not spread wider, and so with equal weights.
WeightedPoints unweighted_normal_points(std::size_t dimension, std::size_t count);

}  // namespace thetahat::posterior
