// The Levenberg-Marquardt method, for half a sum of squares |r|^2 / 2 with the Jacobian J.
//
// A step v minimises |r + J v|^2 + damping |D v|^2, by QR and never from J'J. D holds the greatest
// length that each column of J has had (Moré 1978). The first step is undamped, which solves a
// linear problem.
//
// The residuals at the step's end miss r + J v by about half their second derivative along it. The
// same problem, with that miss for r, gives a correction that bends the step along a curved valley.
// This is geodesic acceleration (Transtrum and Sethna 2012), with the derivative taken over the
// whole step. A step whose correction is long, or leaves much of the miss, is refused even if it
// falls: it has left the region where J says anything, often for a plateau.
//
// For an objective without residuals the exact Hessian is damped in place of J'J: see newton.hpp.
#include <algorithm>
#include <array>
#include <cmath>
#include <thetahat/optimizer.hpp>
#include <thetahat/qr.hpp>
#include <utility>
#include <vector>

#include "common.hpp"
#include "newton.hpp"

namespace thetahat {
namespace {

/// A step's `agreement` is its fall over the predicted one. The rules follow Nielsen (1999).
class Damping {
 public:
  double value() const { return value_; }
  bool has_just_failed() const { return growth_ > 2; }

  void after_success(double agreement) {
    const double excess = 2 * agreement - 1;
    value_ *= std::max(1 - excess * excess * excess, 0.2);
    growth_ = 2;
  }

  void after_failure() {
    value_ = value_ > 0 ? value_ * growth_ : 1e-6;
    growth_ *= 2;
  }

 private:
  double value_ = 0;
  double growth_ = 2;
};

class LevenbergMarquardt {
 public:
  static constexpr auto name = "levenberg_marquardt";
  static constexpr auto summary = "Damped Gauss-Newton steps by QR, for a sum of squares";
  static constexpr std::array options{max_iterations_option(5000, "The most steps to try"),
                                      tolerance_option};

  LevenbergMarquardt(const sdk::Options& values, std::size_t max_dimension)
      : max_iterations_(static_cast<std::uint32_t>(values["max_iterations"])),
        tolerance_(values["tolerance"]),
        newton_(values, max_dimension),
        triangle_(max_dimension * max_dimension),
        stacked_(2 * max_dimension) {
    for (auto* list :
         {&scales_, &lengths_, &change_, &miss_, &step_, &correction_, &trial_, &bent_}) {
      list->resize(max_dimension);
    }
  }

  std::uint32_t minimize(const sdk::Search& search) {
    if (search.residual_count() == 0) return newton_.minimize(search);
    n_ = search.dimension();
    point_ = search.point().data();
    rotated_.resize(search.residual_count());
    at_trial_.resize(search.residual_count());
    std::ranges::fill(scales_, 0.0);
    if (!linearise(search, point_)) return 0;
    widen_scales();

    moves_ = 0;
    earlier_value_ = value_;
    Damping damping;
    std::uint32_t iterations = 0;
    // The part of r that J explains is the undamped step's length in standard errors.
    while (iterations < max_iterations_ && norm(rotated_.data(), rank_) > tolerance_) {
      ++iterations;
      if (!iterate(search, damping) || has_stalled()) break;
    }
    return iterations;
  }

 private:
  /// False if the residuals or their derivatives are not finite at `point`.
  bool linearise(const sdk::Search& search, const double* point) {
    value_ = search.residuals(point, rotated_.data(), jacobian_.matrix(rotated_.size(), n_));
    if (!std::isfinite(value_) || !jacobian_.factor()) return false;
    rank_ = jacobian_.rank();
    jacobian_.rotate(rotated_.data());
    jacobian_.copy_rotated(triangle_.data(), rank_);
    return true;
  }

  /// With no more residuals than coordinates the undamped step always promises a value of 0, even
  /// where there is no root. Such a search ends once five moves have gained next to nothing.
  bool has_stalled() {
    if (rotated_.size() > n_ || moves_ < 5) return false;
    moves_ = 0;
    const double fall = std::exchange(earlier_value_, value_) - value_;
    return fall < 2e-5 * value_;
  }

  /// False once no step can fall by more than the value's rounding error.
  bool iterate(const sdk::Search& search, Damping& damping) {
    set_damping(damping.value());
    solve(rotated_.data(), step_.data());
    const double predicted = predict_fall();
    if (!(predicted > 1e-16 * value_)) {
      if (damping.has_just_failed() || damping.value() == 0) return false;
      damping.after_success(1);
      return true;
    }
    const double agreement = try_step(search, predicted);
    if (agreement > 0.01 && move_to_trial(search)) {
      damping.after_success(agreement);
    } else {
      damping.after_failure();
    }
    return true;
  }

  /// Refuses the move if a column of J would fade far faster than the residuals: that coordinate
  /// would be on a plateau, with no gradient to lead it back.
  bool move_to_trial(const sdk::Search& search) {
    const double value = value_;
    for (std::size_t j = 0; j < n_; ++j) lengths_[j] = jacobian_.length(j);
    bool is_sound = linearise(search, trial_.data());
    for (std::size_t j = 0; j < n_ && is_sound; ++j) {
      is_sound = jacobian_.length(j) >= 0.01 * lengths_[j] * std::sqrt(value_ / value);
    }
    if (!is_sound) {
      linearise(search, point_);
      return false;
    }
    std::copy_n(trial_.begin(), n_, point_);
    ++moves_;
    widen_scales();
    return true;
  }

  void widen_scales() {
    for (std::size_t j = 0; j < n_; ++j) scales_[j] = std::max(scales_[j], jacobian_.length(j));
  }

  /// Factors Q'J stacked on sqrt(damping) D.
  void set_damping(double damping) {
    is_damped_ = damping > 0;
    if (!is_damped_) return;
    double* column = damped_.matrix(rank_ + n_, n_);
    for (std::size_t j = 0; j < n_; ++j, column += rank_ + n_) {
      std::copy_n(&triangle_[j * rank_], rank_, column);
      std::fill_n(column + rank_, n_, 0.0);
      column[rank_ + j] = std::sqrt(damping) * scales_[j];
    }
    is_damped_ = damped_.factor();
  }

  /// The damped step that best cancels the residuals r, given Q'r.
  void solve(const double* rotated, double* step) {
    for (std::size_t i = 0; i < rank_ + n_; ++i) stacked_[i] = i < rank_ ? -rotated[i] : 0;
    if (is_damped_) damped_.rotate(stacked_.data());
    (is_damped_ ? damped_ : jacobian_).solve(stacked_.data(), step);
  }

  /// rotated += Q'J move
  void add_change(const std::vector<double>& move, std::vector<double>& rotated) const {
    for (std::size_t j = 0; j < n_; ++j) {
      for (std::size_t i = 0; i < rank_; ++i) rotated[i] += triangle_[j * rank_ + i] * move[j];
    }
  }

  /// The fall that the linear model predicts for the step v. Sets `change_` to Q'J v.
  double predict_fall() {
    std::fill_n(change_.begin(), rank_, 0.0);
    add_change(step_, change_);
    const double* const change = change_.data();
    return -dot(change, rotated_.data(), rank_) - dot(change, change, rank_) / 2;
  }

  /// Puts the end of the step, straight or bent, in `trial_`. Gives its agreement, or 0.
  double try_step(const sdk::Search& search, double predicted) {
    for (std::size_t j = 0; j < n_; ++j) trial_[j] = point_[j] + step_[j];
    const double straight = search.residuals(trial_.data(), at_trial_.data());
    if (!std::isfinite(straight)) return 0;

    jacobian_.rotate(at_trial_.data());
    for (std::size_t i = 0; i < rank_; ++i) miss_[i] = at_trial_[i] - rotated_[i] - change_[i];
    solve(miss_.data(), correction_.data());
    add_change(correction_, miss_);
    const bool is_tame = scaled_length(correction_) <= 0.25 * scaled_length(step_) &&
                         norm(miss_.data(), rank_) <= 0.25 * norm(change_.data(), rank_);
    if (!is_tame) return 0;
    if (value_ - straight > 0.99 * predicted) return (value_ - straight) / predicted;

    for (std::size_t j = 0; j < n_; ++j) bent_[j] = trial_[j] + correction_[j];
    const double bent = search.residuals(bent_.data(), at_trial_.data());
    if (bent < straight) std::swap(trial_, bent_);
    return (value_ - std::min(straight, bent)) / predicted;
  }

  double scaled_length(const std::vector<double>& move) const {
    double square = 0;
    for (std::size_t j = 0; j < n_; ++j) square += (scales_[j] * move[j]) * (scales_[j] * move[j]);
    return std::sqrt(square);
  }

  std::uint32_t max_iterations_;
  double tolerance_;
  Newton newton_;

  // At the current point.
  std::size_t n_ = 0, rank_ = 0;
  double* point_ = nullptr;
  double value_ = 0;
  sdk::Qr jacobian_;
  std::vector<double> rotated_, triangle_;  ///< Q'r, and the rows of Q'J that are not 0
  std::vector<double> scales_, lengths_;

  int moves_ = 0;  ///< since the objective had its `earlier_value_`
  double earlier_value_ = 0;

  // Of the step in hand.
  bool is_damped_ = false;
  sdk::Qr damped_;
  std::vector<double> stacked_, change_, miss_, step_, correction_, trial_, bent_, at_trial_;
};

THETAHAT_OPTIMIZER(LevenbergMarquardt)

}  // namespace
}  // namespace thetahat
