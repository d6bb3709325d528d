#include "inference/predict/level_effects.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/numerics/special.hpp"

namespace thetahat::predict {
namespace {

/// Each of these also stands with its sign turned, so that a linear model's mean is exact.
constexpr std::size_t new_level_points = 2048;

}  // namespace

double effect_of_level(const marginal::EffectEstimates& effect, std::span<const double> keys) {
  const auto keys_of = [&](std::size_t level) {
    return std::span(effect.keys).subspan(level * keys.size(), keys.size());
  };
  std::size_t low = 0;
  for (std::size_t high = effect.estimates.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    std::ranges::lexicographical_compare(keys_of(middle), keys) ? low = middle + 1 : high = middle;
  }
  const bool is_seen = low < effect.estimates.size() && std::ranges::equal(keys_of(low), keys);
  return is_seen ? effect.estimates[low] : not_a_number;
}

posterior::WeightedPoints with_standard_normals(std::span<const double> parameters,
                                                std::size_t count) {
  const posterior::WeightedPoints normals = posterior::normal_points(count, new_level_points);
  posterior::WeightedPoints points{parameters.size() + count};
  for (std::size_t i = 0; i < normals.size(); ++i) {
    for (const double sign : {1.0, -1.0}) {
      points.numbers.insert(points.numbers.end(), parameters.begin(), parameters.end());
      for (std::size_t k = 0; k < count; ++k) points.numbers.push_back(sign * normals[i][k]);
      points.weights.push_back(normals.weights[i] / 2);
    }
  }
  return points;
}

/// The posterior's points may be Sobol's, so these are not.
posterior::WeightedPoints with_standard_normals(const posterior::WeightedPoints& posterior,
                                                std::size_t count) {
  std::mt19937_64 bits;
  posterior::WeightedPoints points{posterior.dimension + count, {}, posterior.weights};
  for (std::size_t i = 0; i < posterior.size(); ++i) {
    points.numbers.insert(points.numbers.end(), posterior[i], posterior[i] + posterior.dimension);
    for (std::size_t k = 0; k < count; ++k) {
      const double uniform = std::ldexp(static_cast<double>(bits() >> 12) + 0.5, -52);
      points.numbers.push_back(numerics::normal_quantile(uniform));
    }
  }
  return points;
}

}  // namespace thetahat::predict
