// Newton's method in a trust region (Nocedal and Wright, Numerical Optimization, chapter 4).
//
// The search takes full Newton steps until one fails or the Hessian is not positive definite; only
// then is the region bounded. The search stops when a step promises a fall of no more than
// tolerance^2 / 2, which for a full step is the test g'H^-1 g <= tolerance^2 on the Newton
// decrement.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <thetahat/optimizer.hpp>
#include <thetahat/sizes.hpp>
#include <utility>
#include <vector>

#include "common.hpp"
#include "quadratic_model.hpp"

namespace thetahat {

/// A point, and the objective with its derivatives there.
struct Iterate {
  explicit Iterate(std::size_t n) : point(n), gradient(n), hessian(n * n) {}

  /// A point without finite derivatives counts as infeasible.
  void evaluate(const sdk::Search& search) {
    const std::size_t n = search.dimension();
    value = search.evaluate(point.data(), gradient.data(), hessian.data());
    if (value == -infinity) return;
    const bool feasible =
        value < infinity && all_finite(gradient.data(), n) && all_finite(hessian.data(), n * n);
    if (!feasible) value = infinity;
  }

  std::vector<double> point;
  std::vector<double> gradient;
  std::vector<double> hessian;
  double value = infinity;
};

/// How far the quadratic model is trusted. A step's `agreement` is its fall over the predicted one.
class TrustRegion {
 public:
  double radius() const { return radius_; }

  /// For a model without a minimum. Where the Hessian is about 1, a Newton step would be |g| long.
  void make_bounded(double gradient_norm) {
    if (radius_ == infinity)
      radius_ = std::min(std::max({1.0, gradient_norm, last_length_}), largest);
  }

  /// The closer the agreement, the faster the region grows.
  void after_success(double length, double agreement) {
    last_length_ = length;
    shrinkage_ = first_shrinkage;
    if (agreement < 0.25) {
      radius_ = length / 2;
    } else if (agreement > 0.75 && radius_ < infinity) {
      const double growth = std::clamp(0.5 / std::sqrt(std::abs(1 - agreement)), 2.0, 16.0);
      radius_ = std::min(std::max(radius_, growth * length), largest);
    }
  }

  /// Failures in a row square the factor, to cross many orders of magnitude in a few steps. On a
  /// log scale, no failure goes more than halfway to 1 / |g|, the distance over which the objective
  /// falls by 1.
  void after_failure(double length, double gradient_norm) {
    const double least = std::min(first_shrinkage * length, std::sqrt(length / gradient_norm));
    radius_ = std::min(std::max(shrinkage_ * length, least), largest);
    shrinkage_ *= shrinkage_;
  }

 private:
  static constexpr double largest = 1e100;  // Its square must not overflow.
  static constexpr double first_shrinkage = 0.25;

  double radius_ = infinity;
  double shrinkage_ = first_shrinkage;
  double last_length_ = 0;
};

class Newton {
 public:
  static constexpr auto name = "newton";
  static constexpr auto summary = "Newton's method in a trust region, with the exact Hessian";
  static constexpr std::array options{max_iterations_option(200, "The most steps to try"),
                                      tolerance_option};

  Newton(const sdk::Options& values, std::size_t max_dimension)
      : max_iterations_(static_cast<std::uint32_t>(values["max_iterations"])),
        negligible_fall_(values["tolerance"] * values["tolerance"] / 2),
        model_(max_dimension),
        current_(max_dimension),
        trial_(max_dimension),
        best_refused_(max_dimension) {}

  std::uint32_t minimize(const sdk::Search& search) {
    n_ = search.dimension();
    iterations_ = 0;
    descend(search, search.point().data());
    while (best_refused_value_ < current_.value - unreliable_fall()) {
      descend(search, best_refused_.data());
    }
    sdk::copy_few(current_.point.data(), n_, search.point().data());
    return iterations_;
  }

 private:
  void descend(const sdk::Search& search, const double* start) {
    sdk::copy_few(start, n_, current_.point.data());
    current_.evaluate(search);
    best_refused_value_ = infinity;
    first_iteration_ = iterations_;
    TrustRegion region;
    // Tiny steps fail again and again only where the derivatives, too, are mostly noise.
    int tiny_failures = 0;
    while (std::isfinite(current_.value) && iterations_ < max_iterations_ && tiny_failures < 4) {
      const Step step = propose(region);
      if (!(step.predicted_fall > negligible_fall_) || !place_trial(step)) return;
      ++iterations_;
      trial_.evaluate(search);
      if (!accept(step, region) && step.predicted_fall < 1e-7) ++tiny_failures;
    }
  }

  Step propose(TrustRegion& region) {
    model_.set(current_.gradient.data(), current_.hessian.data(), n_);
    const std::optional<Step> full = model_.newton_step();
    if (full && region.radius() == infinity && iterations_ > first_iteration_ &&
        full->predicted_fall > negligible_fall_) {
      // No step has failed, so `trial_` is the point before.
      for (std::size_t i = 0; i < n_; ++i) trial_.point[i] = current_.point[i] - trial_.point[i];
      model_.bend(*full, trial_.point.data(), trial_.hessian.data());
      return *full;
    }
    if (full && full->length <= region.radius()) return *full;
    region.make_bounded(gradient_norm());
    return model_.step_within(region.radius());
  }

  /// False if the step is too short to change the point.
  bool place_trial(const Step& step) {
    bool moved = false;
    for (std::size_t i = 0; i < n_; ++i) {
      trial_.point[i] = current_.point[i] + step.move[i];
      moved |= trial_.point[i] != current_.point[i];
    }
    return moved;
  }

  /// A step that falls far less than predicted may have landed on a distant plateau, where the
  /// gradient would never lead back. Such a step is refused, but kept in case nothing better turns
  /// up.
  bool accept(const Step& step, TrustRegion& region) {
    const double agreement = agreement_of(step);
    if (agreement >= 0.1) {
      std::swap(current_, trial_);
      region.after_success(step.length, agreement);
      return true;
    }
    region.after_failure(step.length, gradient_norm());
    if (trial_.value < best_refused_value_) {
      best_refused_value_ = trial_.value;
      std::copy_n(trial_.point.data(), n_, best_refused_.data());
    }
    return false;
  }

  /// Near the optimum a difference of values is mostly rounding error, but the trapezoid rule on
  /// the derivatives at the step's two ends still gives the fall.
  double agreement_of(const Step& step) const {
    const double fall = current_.value - trial_.value;
    if (std::max(std::abs(fall), step.predicted_fall) <= unreliable_fall()) {
      const double fall_by_gradients = -(dot(current_.gradient.data(), step.move, n_) +
                                         dot(trial_.gradient.data(), step.move, n_)) /
                                       2;
      if (fall_by_gradients >= step.predicted_fall / 2)
        return fall_by_gradients / step.predicted_fall;
    }
    return fall / step.predicted_fall;
  }

  /// Terms that cancel, as in a Poisson likelihood of large counts, leave far more noise than the
  /// value's size suggests. A fall of 0.001 is a step of 0.045 standard errors.
  double unreliable_fall() const { return 1e-3 + rounding_noise(current_.value); }

  double gradient_norm() const { return norm(current_.gradient.data(), n_); }

  std::uint32_t max_iterations_;
  double negligible_fall_;
  QuadraticModel model_;
  Iterate current_;
  Iterate trial_;
  std::vector<double> best_refused_;
  double best_refused_value_ = infinity;
  std::size_t n_ = 0;
  std::uint32_t iterations_ = 0;
  std::uint32_t first_iteration_ = 0;  ///< of the descent in hand
};

}  // namespace thetahat
