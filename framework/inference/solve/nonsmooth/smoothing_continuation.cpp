#include "inference/solve/nonsmooth/smoothing_continuation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/solve/active_bounds.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

SmoothingContinuation::SmoothingContinuation(Smoothing& smoothing, const Iterate& at,
                                             std::vector<ActiveBound> bounds)
    : smoothing_(smoothing), at_(at), newton_(at), bounds_(std::move(bounds)), before_(at.copy()) {}

Termination SmoothingContinuation::follow() {
  namespace limits = tolerance::kink;
  measure_gap();
  const double first_gap = gap_;
  const double size = std::clamp(first_gap, limits::least_size, 1.0);
  bool has_failed = false;
  while (!has_failed && needs_another_stage(size)) has_failed = !take_stage(size);
  smoothing_.set(0);

  // A scale that shrinks with the width keeps the gap open. A sum of squares has no such scale.
  if (!at_.objective.has_residuals() && width_ < limits::open_width &&
      gap_ > std::max(limits::open_gap * first_gap, limits::narrow_gap))
    return {Reason::unbounded_at_exact_fit};
  const double unseen = tolerance::stage::predicted_errors * tolerance::rounding_error(value_);
  if (has_failed && gap_ > limits::narrow_gap * size + unseen) return {Reason::stopped_among_kinks};
  go_to_width_zero();
  if (!has_no_descent_direction()) return {Reason::stopped_among_kinks};
  return optimum_on(bounds_, at_.transform());
}

void SmoothingContinuation::measure_gap() {
  width_ = smoothing_.width();
  smoothing_.set(0);
  const double exact = at_.value();
  smoothing_.set(width_);
  value_ = at_.value();
  gap_ = std::isfinite(exact) ? std::abs(value_ - exact) : 1;
}

bool SmoothingContinuation::needs_another_stage(double size) const {
  namespace limits = tolerance::kink;
  const bool is_open = width_ > limits::last_width ||
                       gap_ > limits::closed_gap * size + tolerance::rounding_error(value_);
  const double resolution = newton_.resolution();
  const bool is_at_resolution =
      resolution > limits::resolved_gap * gap_ && resolution > limits::resolved_size * size;
  return is_open && !is_at_resolution && width_ >= limits::least_width;
}

/// If the stage fails, the point and the bounds are those of the stage before.
bool SmoothingContinuation::take_stage(double size) {
  const std::vector<double> start = at_.copy();
  const StageScales stage{tolerance::kink::shrinkage * width_, gap_, size};
  smoothing_.set(stage.width);
  move_unless_worse(extrapolated(tolerance::kink::shrinkage));

  ActiveBounds bounds(at_, bounds_);
  bool has_converged = false;
  do {
    has_converged = newton_.descend(stage);
    if (has_converged) continue;
    at_.minimize();
    has_converged = newton_.descend(stage);
  } while (bounds.update());

  if (!has_converged || bounds.unbounded()) {
    for (const ActiveBound bound : bounds.active()) at_.search.release(bound.coordinate);
    for (const ActiveBound bound : bounds_) at_.search.fix(bound.coordinate);
    at_.move_to(start);
    return false;
  }
  bounds_ = bounds.active();
  before_ = start;
  measure_gap();
  return true;
}

void SmoothingContinuation::move_unless_worse(const std::vector<double>& candidate, double slack) {
  const double here = at_.value();
  if (at_.value_at(candidate) <= here + slack) at_.move_to(candidate);
}

std::vector<double> SmoothingContinuation::extrapolated(double fraction_of_last_move) const {
  std::vector<double> ahead = at_.copy();
  for (std::size_t j = 0; j < ahead.size(); ++j) {
    const double move = at_.point[j] - before_[j];
    if (std::isfinite(move) && !at_.search.is_fixed(j)) ahead[j] += fraction_of_last_move * move;
  }
  return ahead;
}

/// A coordinate that ends within rounding error of 0, as under a Laplace prior, is exactly 0.
void SmoothingContinuation::go_to_width_zero() {
  constexpr double shrinkage = tolerance::kink::shrinkage;
  const double slack = tolerance::rounding_error(value_);
  move_unless_worse(extrapolated(shrinkage / (1 - shrinkage)), slack);
  std::vector<double> sparse = at_.copy();
  for (std::size_t j = 0; j < sparse.size(); ++j) {
    if (std::abs(sparse[j]) < tolerance::kink::zero * newton_.units()[j]) sparse[j] = 0;
  }
  move_unless_worse(sparse, slack);
}

bool SmoothingContinuation::descends_along(const std::vector<double>& direction,
                                           double value) const {
  double longest = 0;
  for (std::size_t j = 0; j < direction.size(); ++j) {
    if (!at_.search.is_fixed(j))
      longest = std::max(longest, std::abs(direction[j]) / newton_.units()[j]);
  }
  if (longest == 0) return false;
  const double to_beat =
      value - tolerance::kink::descent_gaps * (gap_ + tolerance::negligible(value));
  return std::ranges::any_of(tolerance::kink::descent_probes, [&](double length) {
    std::vector<double> trial = at_.copy();
    for (std::size_t j = 0; j < trial.size(); ++j) {
      if (!at_.search.is_fixed(j)) trial[j] += length / longest * direction[j];
    }
    return at_.value_at(trial) < to_beat;
  });
}

/// The exact objective must not fall along a coordinate, nor along an eigenvector of the last
/// stage's Hessian. The weak eigenvectors run along the kinks that the point is on.
bool SmoothingContinuation::has_no_descent_direction() const {
  const std::size_t n = at_.point.size();
  const double value = at_.value();
  if (!std::isfinite(value)) return false;
  std::vector<std::vector<double>> directions = newton_.hessian().spectrum(newton_.units()).vectors;
  for (std::size_t j = 0; j < n; ++j) directions.emplace_back(n)[j] = 1;
  return std::ranges::none_of(directions, [&](std::vector<double>& direction) {
    for (std::size_t j = 0; j < n; ++j) direction[j] *= newton_.units()[j];
    return descends_along(direction, value);
  });
}

}  // namespace thetahat::solve
