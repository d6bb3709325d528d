#include "inference/solve/search.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/qr.hpp>
#include <thetahat/sizes.hpp>
#include <utility>

#include "base/loader/plugin_call.hpp"
#include "inference/solve/search_trace.hpp"

namespace thetahat::solve {
namespace {

/// An optimizer's memory can go with the square of the dimension. Beyond this it waits for a first
/// search, which a sampler never makes.
constexpr std::size_t most_prepared_at_once = 500;

bool searches_cube(const th_optimizer& optimizer) {
  return (optimizer.flags & TH_OPTIMIZER_UNIT_CUBE) != 0;
}

}  // namespace

Search::Search(const OptimizerChoice& choice, const model::Transform& coordinates)
    : optimizer_(choice.optimizer),
      options_(choice.options),
      coordinates_(coordinates),
      has_default_options_(optimizer_ != nullptr &&
                           choice.options.canonical() ==
                               loader::OptionValues(*optimizer_, {}).canonical()) {
  const std::size_t n = coordinates.dimension();
  held_.resize(n);
  free_.reserve(n);
  for (auto* numbers : {&origin_, &unit_, &centre_, &slope_, &scaled_, &point_, &gradient_})
    numbers->resize(n);
  if (optimizer_ != nullptr && n > 0 && n <= most_prepared_at_once) prepare();
}

void Search::prepare() {
  void* state = nullptr;
  loader::call_plugin([&](th_error* error) {
    return optimizer_->prepare(options_.pointers(), held_.size(), &state, error);
  });
  state_ = {state, optimizer_->destroy};
  is_prepared_ = true;
}

void Search::begin(std::uint64_t seed, double gain) {
  seed_ = seed;
  gain_ = gain;
  iterations_ = 0;
  restart();
}

void Search::restart() {
  anchored_ = false;
  std::ranges::fill(held_, 0);
}

double Search::evaluate(const th_objective& objective, const double* point, double* gradient,
                        double* hessian) const {
  const double value = objective.evaluate(objective.context, point, gradient, hessian);
  const std::size_t n = held_.size();
  if (gain_ != 1 && gradient != nullptr)
    std::for_each_n(gradient, n, [&](double& x) { x *= gain_; });
  if (gain_ != 1 && hessian != nullptr)
    std::for_each_n(hessian, n * n, [&](double& x) { x *= gain_; });
  for (std::size_t j = 0; j < n && gradient != nullptr; ++j) {
    if (!is_held(j)) continue;
    gradient[j] = 0;
    for (std::size_t k = 0; k < n && hessian != nullptr; ++k) {
      hessian[j * n + k] = hessian[k * n + j] = j == k ? 1 : 0;
    }
  }
  return std::isnan(value) ? infinity : value * gain_;
}

double Search::residuals(const th_objective& objective, const double* point, double* values,
                         double* jacobian) {
  const std::size_t count = objective.residual_count;
  jacobian_.resize(held_.size() * count);
  const double value = objective.residuals(objective.context, point, values,
                                           jacobian != nullptr ? jacobian_.data() : nullptr);
  const auto with_gain = [root = std::sqrt(gain_)](double x) { return root * x; };
  if (gain_ != 1) std::transform(values, values + count, values, with_gain);
  for (std::size_t j = 0; j < held_.size() && jacobian != nullptr; ++j) {
    const double* const row = jacobian_.data() + j * count;
    if (!is_held(j)) jacobian = std::transform(row, row + count, jacobian, with_gain);
  }
  return std::isnan(value) ? infinity : value * gain_;
}

/// For a sum of squares the curvature is that of J'J, which no far start can make negative.
void Search::measure(const th_objective& objective, const double* point,
                     std::vector<double>& units) {
  const std::size_t n = held_.size();
  hessian_.resize(n * n);
  if (objective.residuals == nullptr) {
    evaluate(objective, point, gradient_.data(), hessian_.data());
  } else {
    const std::size_t count = objective.residual_count;
    residuals_.resize(count);
    jacobian_.resize(n * count);
    objective.residuals(objective.context, point, residuals_.data(), jacobian_.data());
    for (std::size_t j = 0; j < n; ++j) {
      const double* const row = jacobian_.data() + j * count;
      hessian_[j * n + j] = gain_ * sdk::Qr::dot(row, row, count);
      gradient_[j] = 0;
    }
  }
  for (std::size_t j = 0; j < n; ++j) {
    double unit = 1 / std::sqrt(std::abs(hessian_[j * n + j]));
    if (!std::isnormal(unit)) unit = 1 / std::abs(gradient_[j]);
    if (!std::isnormal(unit)) unit = std::max(std::abs(point[j]), 1.0);
    units[j] = coordinates_.is_transformed(j) ? std::min(unit, 1.0) : unit;
  }
}

void Search::anchor(const th_objective& objective, const double* point) {
  if (anchored_) return;
  measure(objective, point, unit_);
  sdk::copy_few(point, origin_.size(), origin_.data());
  anchored_ = true;
}

void Search::minimize(const th_objective& objective, double* point) {
  free_.clear();
  for (std::size_t j = 0; j < held_.size(); ++j) {
    if (!is_held(j)) free_.push_back(j);
  }
  if (free_.empty() || optimizer_ == nullptr) return;
  if (!is_prepared_) prepare();
  if (anchored_) {
    measure(objective, point, slope_);
  } else {
    anchor(objective, point);
    sdk::copy_few(unit_.data(), unit_.size(), slope_.data());
  }
  objective_ = &objective;
  sdk::copy_few(point, centre_.size(), centre_.data());
  sdk::copy_few(point, point_.size(), point_.data());
  for (std::size_t k = 0; k < free_.size(); ++k) {
    scaled_[k] = searches_cube(*optimizer_) ? 1 / (1 + std::exp(-point[free_[k]])) : 0;
  }
  if (objective.residuals != nullptr && !searches_cube(*optimizer_)) keep_zero();

  th_objective scaled{sizeof(th_objective), static_cast<std::uint32_t>(free_.size()), this,
                      [](void* self, const double* at, double* gradient, double* hessian) {
                        return static_cast<Search*>(self)->evaluate_scaled(at, gradient, hessian);
                      }};
  if (objective.residuals != nullptr) {
    scaled.residual_count = objective.residual_count;
    scaled.residuals = [](void* self, const double* at, double* values, double* jacobian) {
      return static_cast<Search*>(self)->residuals_scaled(at, values, jacobian);
    };
  }
  th_search search{
      .size = sizeof(th_search), .objective = &scaled, .point = scaled_.data(), .seed = seed_};
  loader::call_plugin(
      [&](th_error* error) { return optimizer_->minimize(state_.get(), &search, error); });
  iterations_ += search.iterations;
  place(scaled_.data());
  sdk::copy_few(point_.data(), point_.size(), point);
}

/// A curve's coefficient may pass through values 1e-50 times its start, which an offset from the
/// start could not hold. So for a sum of squares 0 stays 0, and the scales are exact powers of 2.
void Search::keep_zero() {
  for (std::size_t k = 0; k < free_.size(); ++k) {
    const std::size_t j = free_[k];
    slope_[j] = std::ldexp(1.0, std::ilogb(slope_[j]));
    if (std::abs(centre_[j]) > 1e6 * slope_[j]) continue;
    scaled_[k] = std::exchange(centre_[j], 0) / slope_[j];
  }
}

/// Every coordinate of a search in the cube is a logit, so the cube is its inverse.
void Search::place(const double* scaled) {
  for (std::size_t k = 0; k < free_.size(); ++k) {
    const std::size_t j = free_[k];
    if (searches_cube(*optimizer_)) {
      const double share = std::clamp(scaled[k], 1e-15, 1 - 1e-15);
      point_[j] = std::log(share / (1 - share));
      slope_[j] = 1 / (share * (1 - share));
    } else {
      point_[j] = centre_[j] + slope_[j] * scaled[k];
    }
  }
}

/// The usual case of `evaluate_scaled`, where nothing is held.
void Search::scale_all(auto n, double* __restrict gradient, double* __restrict hessian) const {
  for (std::size_t j = 0; j < n; ++j) {
    gradient[j] = gradient_[j] * slope_[j];
    for (std::size_t k = 0; k < n; ++k)
      hessian[j * n + k] = hessian_[j * n + k] * slope_[j] * slope_[k];
  }
}

double Search::evaluate_scaled(const double* scaled, double* gradient, double* hessian) {
  place(scaled);
  const double value =
      evaluate(*objective_, point_.data(), gradient != nullptr ? gradient_.data() : nullptr,
               hessian != nullptr ? hessian_.data() : nullptr);
  if (search_trace) search_trace(coordinates_, point_.data(), value / gain_);
  const std::size_t n = held_.size();
  const std::size_t m = free_.size();
  if (m == n && hessian != nullptr && gradient != nullptr && !searches_cube(*optimizer_)) {
    sdk::with_size(n, [&](auto size) { scale_all(size, gradient, hessian); });
    return value;
  }
  for (std::size_t k = 0; k < m && gradient != nullptr; ++k) {
    const std::size_t j = free_[k];
    gradient[k] = gradient_[j] * slope_[j];
    if (hessian == nullptr) continue;
    for (std::size_t l = 0; l < m; ++l) {
      hessian[k * m + l] = hessian_[j * n + free_[l]] * slope_[j] * slope_[free_[l]];
    }
    if (searches_cube(*optimizer_))
      hessian[k * m + k] += gradient[k] * (2 * scaled[k] - 1) * slope_[j];
  }
  return value;
}

double Search::residuals_scaled(const double* scaled, double* values, double* jacobian) {
  place(scaled);
  const double value = residuals(*objective_, point_.data(), values, jacobian);
  if (search_trace) search_trace(coordinates_, point_.data(), value / gain_);
  const std::size_t count = objective_->residual_count;
  for (std::size_t k = 0; k < free_.size() && jacobian != nullptr; ++k) {
    std::for_each_n(jacobian + k * count, count,
                    [slope = slope_[free_[k]]](double& x) { x *= slope; });
  }
  return value;
}

}  // namespace thetahat::solve
