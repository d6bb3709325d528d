#include "inference/solve/quasi_newton.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/linear_algebra.hpp>

#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

class Bfgs {
 public:
  explicit Bfgs(const Iterate& at)
      : at_(at),
        n_(at.point.size()),
        local_(n_),
        trial_(n_),
        gradient_(n_),
        change_(n_),
        image_(n_) {}

  /// Takes the Hessian here, with any negative curvature turned over. False if it is not finite.
  bool renew() {
    local_.expand(at_);
    if (!local_.is_finite()) return false;
    if (!(local_.independence > tolerance::flat_curvature)) local_.decompose(at_.search.units());
    return true;
  }

  /// Sets the step, and gives the decrement.
  double aim() {
    for (std::size_t j = 0; j < n_; ++j) {
      local_.step[j] = at_.search.is_fixed(j)
                           ? 0
                           : -sdk::dot(&local_.covariance[j * n_], local_.gradient.data(), n_);
    }
    return -sdk::dot(local_.step.data(), local_.gradient.data(), n_);
  }

  /// False if no part of the step goes down, or if the objective bends the wrong way along it.
  bool step(double decrement) {
    namespace limits = tolerance::quasi_newton;
    double length = 1;
    for (std::size_t j = 0; j < n_; ++j) {
      if (at_.transform().is_transformed(j))
        length = std::min(length, limits::longest_log_step / std::abs(local_.step[j]));
    }
    for (int halving = 0; halving < limits::most_halvings; ++halving, length /= 2) {
      for (std::size_t j = 0; j < n_; ++j) trial_[j] = at_.point[j] + length * local_.step[j];
      const double value = at_.search.evaluate(at_.objective, trial_.data(), gradient_.data());
      const double slope = sdk::dot(gradient_.data(), local_.step.data(), n_);
      const double fall = std::abs(local_.value - value) < limits::unseen_fall
                              ? length * (decrement - slope) / 2
                              : local_.value - value;
      if (!(fall >= limits::armijo * length * decrement) || !std::isfinite(slope)) continue;
      at_.move_to(trial_);
      local_.value = value;
      return update(length);
    }
    return false;
  }

 private:
  bool update(double length) {
    std::vector<double>& move = local_.step;
    for (std::size_t j = 0; j < n_; ++j) {
      move[j] *= length;
      change_[j] = gradient_[j] - std::exchange(local_.gradient[j], gradient_[j]);
    }
    const double bend = sdk::dot(move.data(), change_.data(), n_);
    if (!(bend > 0)) return false;
    for (std::size_t j = 0; j < n_; ++j)
      image_[j] = sdk::dot(&local_.covariance[j * n_], change_.data(), n_);
    const double stretch = 1 + sdk::dot(image_.data(), change_.data(), n_) / bend;
    for (std::size_t i = 0; i < n_; ++i) {
      for (std::size_t j = 0; j < n_; ++j) {
        local_.covariance[i * n_ + j] +=
            (stretch * move[i] * move[j] - move[i] * image_[j] - image_[i] * move[j]) / bend;
      }
    }
    return true;
  }

  Iterate at_;
  std::size_t n_;
  QuadraticModel local_;  ///< its covariance is the inverse Hessian so far
  std::vector<double> trial_, gradient_, change_, image_;
};

}  // namespace

std::size_t descend_by_gradients(const Iterate& at, bool is_hessian_cheap) {
  namespace limits = tolerance::quasi_newton;
  Bfgs bfgs(at);
  std::size_t steps = 0;
  for (int hessians = 0; hessians < limits::most_hessians && bfgs.renew(); ++hessians) {
    const std::size_t before = steps;
    for (bool is_sound = true; is_sound; ++steps) {
      const double decrement = bfgs.aim();
      if (!(decrement > limits::decrement) || steps >= limits::most_steps) return steps;
      is_sound = bfgs.step(decrement);
      if (is_sound && is_hessian_cheap && decrement > limits::renewing_decrement)
        is_sound = bfgs.renew();
    }
    if (steps == before + 1 && bfgs.aim() < limits::unseen_fall) break;
  }
  return steps;
}

}  // namespace thetahat::solve
