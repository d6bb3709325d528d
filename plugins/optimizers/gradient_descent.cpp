// Steepest descent, x <- x - rate g, with the rate s's / s'y of Barzilai and Borwein (1988), where
// s is the last step and y the change in the gradient over it. The rate estimates an inverse
// curvature, and does best if the objective may rise now and then. So a step need only fall below
// the worst of the last few values (Raydan 1997).
#include <algorithm>
#include <array>
#include <cmath>
#include <thetahat/optimizer.hpp>
#include <utility>
#include <vector>

#include "common.hpp"

namespace thetahat {
namespace {

struct Position {
  explicit Position(std::size_t n) : point(n), gradient(n) {}

  /// A point without a finite gradient counts as infeasible.
  void evaluate(const sdk::Search& search) {
    value = search.evaluate(point.data(), gradient.data());
    squared_gradient = dot(gradient.data(), gradient.data(), search.dimension());
    if (value != -infinity && !std::isfinite(squared_gradient)) value = infinity;
  }

  std::vector<double> point;
  std::vector<double> gradient;
  double value = infinity;
  double squared_gradient = 0;
};

/// The greatest of the last ten numbers.
class RecentMaximum {
 public:
  explicit RecentMaximum(double first) { numbers_.fill(first); }
  void add(double number) { numbers_[count_++ % numbers_.size()] = number; }
  double get() const { return std::ranges::max(numbers_); }

 private:
  std::array<double, 10> numbers_;
  std::size_t count_ = 0;
};

class GradientDescent {
 public:
  static constexpr auto name = "gradient_descent";
  static constexpr auto summary = "Steepest descent with Barzilai-Borwein step lengths";
  static constexpr std::array options{max_iterations_option(10'000, "The most steps to take"),
                                      tolerance_option};

  GradientDescent(const sdk::Options& values, std::size_t max_dimension)
      : max_iterations_(static_cast<std::uint32_t>(values["max_iterations"])),
        tolerance_(values["tolerance"]),
        current_(max_dimension),
        trial_(max_dimension) {}

  std::uint32_t minimize(const sdk::Search& search) {
    n_ = search.dimension();
    std::ranges::copy(search.point(), current_.point.begin());
    current_.evaluate(search);
    least_ = current_.value;
    best_squared_gradient_ = current_.squared_gradient;

    double rate = 1;
    RecentMaximum rates(rate);
    RecentMaximum values(current_.value);
    std::uint32_t iterations = 0;
    while (iterations < max_iterations_ && std::isfinite(current_.value) &&
           !has_converged(rates.get()) && search_line(search, values.get(), rate)) {
      ++iterations;
      rate = next_rate(rate);
      std::swap(current_, trial_);
      rates.add(rate);
      values.add(current_.value);
    }
    return iterations;
  }

 private:
  /// rate g'g stands in for g'H^-1 g. Recent rates can miss the weakest curvature, hence a margin.
  bool has_converged(double largest_rate) const {
    return 100 * largest_rate * current_.squared_gradient <= tolerance_ * tolerance_;
  }

  /// Lowers `rate` until the trial point is acceptable. False if the step dwindles to nothing.
  bool search_line(const sdk::Search& search, double ceiling, double& rate) {
    for (; place_trial(rate); rate = lower_rate(rate)) {
      trial_.evaluate(search);
      keep_if_best(search);
      // The allowance for noise lets the gradient lead on where values can no longer tell.
      const double required_fall = 1e-4 * rate * current_.squared_gradient;
      if (trial_.value <= ceiling - required_fall + rounding_noise(least_)) return true;
    }
    return false;
  }

  /// False if the step is too short to change the point.
  bool place_trial(double rate) {
    bool moved = false;
    for (std::size_t i = 0; i < n_; ++i) {
      trial_.point[i] = current_.point[i] - rate * current_.gradient[i];
      moved |= trial_.point[i] != current_.point[i];
    }
    return moved;
  }

  /// Of points whose values differ only by noise, the one with the shortest gradient is the best.
  void keep_if_best(const sdk::Search& search) {
    const double noise = rounding_noise(least_);
    const bool lower = trial_.value < least_ - noise;
    const bool flatter =
        trial_.value <= least_ + noise && trial_.squared_gradient < best_squared_gradient_;
    if (!lower && !flatter) return;
    least_ = std::min(least_, trial_.value);
    best_squared_gradient_ = trial_.squared_gradient;
    std::copy_n(trial_.point.begin(), n_, search.point().begin());
  }

  /// The minimum of the parabola through the two values and the first point's derivative, within
  /// limits.
  double lower_rate(double rate) const {
    const double linear_fall = rate * current_.squared_gradient;
    const double fraction = linear_fall / (2 * (trial_.value - current_.value + linear_fall));
    return rate * (fraction > 0.1 ? std::min(fraction, 0.5) : 0.1);
  }

  /// s's / s'y for s = -rate g. Where the line does not curve upward, the rate just grows.
  double next_rate(double rate) const {
    const double flattening =
        current_.squared_gradient - dot(current_.gradient.data(), trial_.gradient.data(), n_);
    const double growth = flattening > 0 ? current_.squared_gradient / flattening : 4;
    return std::min(rate * growth, 1e100);
  }

  std::uint32_t max_iterations_;
  double tolerance_;
  Position current_;
  Position trial_;
  std::size_t n_ = 0;
  double least_ = infinity;
  double best_squared_gradient_ = infinity;  ///< at the best point
};

THETAHAT_OPTIMIZER(GradientDescent)

}  // namespace
}  // namespace thetahat
