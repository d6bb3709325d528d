#include "inference/solve/hessian.hpp"

#include <algorithm>
#include <cmath>

namespace thetahat::solve {
namespace {

bool are_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
}

}  // namespace

bool Hessian::is_finite() const { return are_finite(entries_); }

void Hessian::scale(double factor) {
  for (double& entry : entries_) entry *= factor;
}

void Hessian::add(double multiple, const Hessian& other) {
  for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i] += multiple * other.entries_[i];
}

void Hessian::add_square(double weight, double f, std::span<const double> gradient,
                         const Hessian& of_f) {
  for (std::size_t i = 0; i < n_; ++i) {
    for (std::size_t j = 0; j < n_; ++j)
      entries_[i * n_ + j] += weight * (gradient[i] * gradient[j] + f * of_f.entries_[i * n_ + j]);
  }
}

void Hessian::fix(std::size_t coordinate) {
  for (std::size_t k = 0; k < n_; ++k)
    entries_[coordinate * n_ + k] = entries_[k * n_ + coordinate] = k == coordinate ? 1 : 0;
}

double Hessian::invert(std::vector<double>& inverse) {
  inverse.resize(n_ * n_);
  scratch_.resize(n_ * n_);
  return numerics::invert_positive_definite(entries_.data(), n_, inverse.data(), scratch_.data());
}

numerics::Spectrum Hessian::spectrum(std::span<const double> units) const {
  std::vector<double> scaled(entries_.size());
  for (std::size_t i = 0; i < scaled.size(); ++i)
    scaled[i] = entries_[i] * units[i / n_] * units[i % n_];
  return are_finite(scaled) ? numerics::symmetric_spectrum(scaled.data(), n_)
                            : numerics::Spectrum();
}

}  // namespace thetahat::solve
