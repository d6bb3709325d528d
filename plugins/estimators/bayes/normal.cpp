#include "normal.hpp"

#include <thetahat/linear_algebra.hpp>

#include "quantiles.hpp"

namespace thetahat::bayes {

/// With R'R for minus the Hessian, B is the inverse of R', and the mean is point + B'B gradient.
std::size_t Normal::match(const Numbers& point, const Numbers& gradient, Numbers hessian) {
  const std::size_t n = point.size();
  for (double& entry : hessian) entry = -entry;
  sdk::take_root(hessian.data(), n);
  root.assign(n * n, 0);
  mean = point;
  log_peak = decrement = 0;
  for (std::size_t k = 0; k < n; ++k) {
    const double pivot = hessian[k * n + k];
    if (!(pivot > 0 && pivot < infinity)) return k;
    double* const row = &root[k * n];
    row[k] = 1;
    for (std::size_t i = 0; i < k; ++i) {
      const double entry = hessian[i * n + k];
      for (std::size_t j = 0; j <= i && entry != 0; ++j) row[j] -= entry * root[i * n + j];
    }
    for (std::size_t j = 0; j <= k; ++j) row[j] /= pivot;
    const double z = sdk::dot(row, gradient.data(), k + 1);
    for (std::size_t j = 0; j <= k; ++j) mean[j] += z * row[j];
    decrement += z * z;
    log_peak += std::log(pivot) - log_sqrt_two_pi;
  }
  return n;
}

void Normal::transport(const double* normals, double* point) const {
  const std::size_t n = mean.size();
  std::fill_n(point, n, 0.0);
  for (std::size_t k = 0; k < n; ++k) {
    if (normals[k] == 0) continue;
    for (std::size_t j = 0; j < n; ++j) point[j] += normals[k] * root[k * n + j];
  }
  for (std::size_t j = 0; j < n; ++j) point[j] += mean[j];
}

double Normal::sd(std::size_t j) const {
  double variance = 0;
  for (std::size_t i = j; i < root.size(); i += mean.size()) variance += root[i] * root[i];
  return std::sqrt(variance);
}

double Normal::squared_distance(const double* point) const {
  const std::size_t n = mean.size();
  Numbers rest(n);
  for (std::size_t j = 0; j < n; ++j) rest[j] = point[j] - mean[j];
  double squares = 0;
  for (std::size_t k = n; k-- > 0;) {
    const double z = rest[k] / root[k * n + k];
    for (std::size_t j = 0; j < k; ++j) rest[j] -= z * root[k * n + j];
    squares += z * z;
  }
  return squares;
}

double Normal::marginal(std::size_t j, std::uint32_t question, double at) const {
  switch (question) {
    case TH_MARGINAL_MEAN: return mean[j];
    case TH_MARGINAL_SD: return sd(j);
    case TH_MARGINAL_QUANTILE: return mean[j] + sd(j) * normal_quantile(at);
    default: return normal_cdf((at - mean[j]) / sd(j));
  }
}

}  // namespace thetahat::bayes
