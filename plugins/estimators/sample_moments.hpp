// A sample's moments as the method of moments matches them, and their covariance.
//
// With z = (x - mean) / sd and g[k] the mean of z^k, one row moves the statistics in proportion to
//
//   mean / sd   z
//   log sd      (z^2 - 1) / 2
//   g[k]        z^k - g[k] - k g[k-1] z - k g[k] (z^2 - 1) / 2
//
// Each is a polynomial in z, so the mean of a product of two is a sum over the g[k].
// Weights that are no counts multiply each row's part, so that mean then has their squares.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

namespace thetahat {

class SampleMoments {
 public:
  static constexpr std::size_t highest_order = 8;

  /// Takes the moments that the covariances of the orders up to `order` need. `weights` may be
  /// null.
  void take(std::span<const double> x, const double* weights, bool are_counts, std::size_t order) {
    const auto for_each_row = [&](auto add) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        if (weights == nullptr || weights[i] != 0) add(x[i], weights != nullptr ? weights[i] : 1);
      }
    };
    // Sums of distances from one of the values keep their digits, and leave equal values equal.
    std::size_t first = 0;
    while (weights != nullptr && weights[first] == 0) ++first;
    double shift = 0;
    double reach = 0;
    count = 0;
    for_each_row([&](double value, double weight) {
      count += weight;
      shift += weight * (value - x[first]);
      reach = std::max(reach, std::abs(value - x[first]));
    });
    shift /= count;
    mean = x[first] + shift;

    standardised = for_products_ = {};
    sd = 0;
    if (reach == 0) return;
    const std::size_t top = 2 * std::max<std::size_t>(order, 1);
    for_each_row([&](double value, double weight) {
      const double deviation = ((value - x[first]) - shift) / reach;
      double power = weight;
      for (std::size_t k = 1; k <= top; ++k) standardised[k] += power *= deviation;
      if (are_counts) return;
      power = weight * weight;
      for (std::size_t k = 0; k <= top; ++k, power *= deviation) for_products_[k] += power;
    });
    const double spread = std::sqrt(standardised[2] / count);
    sd = reach * spread;
    double divisor = standardised[0] = count;
    if (are_counts) for_products_ = standardised;
    for (std::size_t k = 0; k <= top; ++k, divisor *= spread) {
      standardised[k] /= divisor;
      for_products_[k] /= divisor;
    }
  }

  /// The covariance of the statistics of two orders, times the count.
  double covariance(std::size_t first, std::size_t second) const {
    const Polynomial a = influence(first);
    const Polynomial b = influence(second);
    double sum = 0;
    for (std::size_t i = 0; i <= first; ++i) {
      for (std::size_t j = 0; j <= second; ++j) sum += a[i] * b[j] * for_products_[i + j];
    }
    return sum;
  }

  double count = 0, mean = 0, sd = 0;
  std::array<double, 2 * highest_order + 1> standardised{};  ///< all 0 for constant data

 private:
  using Polynomial = std::array<double, highest_order + 1>;

  Polynomial influence(std::size_t order) const {
    if (order == 1) return {0, 1};
    if (order == 2) return {-0.5, 0, 0.5};
    const auto k = static_cast<double>(order);
    const double own = standardised[order];
    Polynomial terms{(k / 2 - 1) * own, -k * standardised[order - 1], -k / 2 * own};
    terms[order] = 1;
    return terms;
  }

  /// The g[k]; or if the weights are no counts, the sum of w^2 z^k over the sum of w.
  std::array<double, 2 * highest_order + 1> for_products_{};
};

}  // namespace thetahat
