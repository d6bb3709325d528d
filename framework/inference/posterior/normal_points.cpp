#include "inference/posterior/normal_points.hpp"

#include <algorithm>
#include <bit>
#include <boost/random/sobol.hpp>
#include <cmath>

#include "base/numerics/random.hpp"
#include "base/numerics/special.hpp"

namespace thetahat::posterior {
namespace {

/// The points are `width` times as wide as the normal.
WeightedPoints sobol_normals(std::size_t dimension, std::size_t count, double width) {
  if (dimension == 0) return {0, {}, {1}};
  // Each coordinate takes each of `count` cells once, so their middles are worked out once.
  std::vector<double> middles(count);
  for (std::size_t cell = 0; cell < count; ++cell)
    middles[cell] =
        numerics::normal_quantile((static_cast<double>(cell) + 0.5) / static_cast<double>(count));
  // A fixed shift of each coordinate's digits keeps the first points off the diagonal.
  std::vector<std::size_t> shifts(dimension);
  for (std::uint32_t j = 0; j < dimension; ++j)
    shifts[j] =
        static_cast<std::size_t>(numerics::uniform_at({}, 0, j, 0) * static_cast<double>(count));

  const int unused_bits = 65 - std::bit_width(count);
  boost::random::sobol sequence(dimension);
  WeightedPoints points{dimension};
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    double squares = 0;
    for (std::size_t j = 0; j < dimension; ++j) {
      const std::size_t cell = i == 0 ? 0 : sequence() >> unused_bits;  // It leaves the origin out.
      const double z = middles[cell ^ shifts[j]];
      points.numbers.push_back(width * z);
      squares += z * z;
    }
    total += points.weights.emplace_back(std::exp((1 - width * width) * squares / 2));
  }
  for (double& weight : points.weights) weight /= total;
  return points;
}

}  // namespace

WeightedPoints normal_points(std::size_t dimension, std::size_t count) {
  return sobol_normals(dimension, count, 1 + 0.8 / static_cast<double>(dimension));
}

WeightedPoints unweighted_normal_points(std::size_t dimension, std::size_t count) {
  return sobol_normals(dimension, count, 1);
}

}  // namespace thetahat::posterior
