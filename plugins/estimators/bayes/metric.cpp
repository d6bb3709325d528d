#include "metric.hpp"

#include <thetahat/linear_algebra.hpp>

namespace thetahat::bayes {
namespace {

/// x = (I + U (S - I) U') x. The directions are orthogonal, so they can go one at a time.
void stretch(const Metric& metric, Numbers& x) {
  for (std::size_t k = 0; k < metric.directions.size(); ++k) {
    const double* const direction = metric.directions[k].data();
    const double gain = metric.stretches[k] * sdk::dot(direction, x.data(), x.size());
    for (std::size_t j = 0; j < x.size(); ++j) x[j] += gain * direction[j];
  }
}

}  // namespace

void Metric::apply(const Numbers& y, Numbers& out) const {
  out = y;
  stretch(*this, out);
  for (std::size_t j = 0; j < out.size(); ++j) out[j] *= scales[j];
}

void Metric::apply_transpose(const Numbers& gradient, Numbers& out) const {
  for (std::size_t j = 0; j < out.size(); ++j) out[j] = gradient[j] * scales[j];
  stretch(*this, out);
}

}  // namespace thetahat::bayes
