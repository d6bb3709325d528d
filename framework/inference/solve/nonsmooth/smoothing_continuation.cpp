#include "inference/solve/nonsmooth/smoothing_continuation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace thetahat::solve {
namespace {

constexpr double shrinkage = 0.1;

/// The path ends once the corners are this sharp, and rounding them changes the objective by less
/// than `closed_gap`. If a stage fails, the one before will do for a gap under `narrow_gap`.
constexpr double sharp_share = 1e-8;
constexpr double closed_gap = 1e-9;
constexpr double narrow_gap = 1e-6;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The rounding error of an objective of this size.
double noise(double value) { return 1e-14 * std::abs(value); }

Verdict stopped_short() {
  return {Status::not_converged,
          "the search stopped short of an optimum among the corners of abs, min or max; give the "
          "parameters a start"};
}

}  // namespace

CornerPath::CornerPath(Rounding& rounding, Search& search, const model::Transform& coordinates,
                       const Examiner& namer)
    : rounding_(rounding), search_(search), coordinates_(coordinates), namer_(namer) {}

Verdict CornerPath::follow(const th_objective& objective, double* point, std::vector<Edge> edges) {
  const std::size_t n = coordinates_.dimension();
  objective_ = &objective;
  point_ = {point, n};
  edges_ = std::move(edges);
  for (Point* list : {&gradient_, &step_, &units_}) list->resize(n);
  for (Point* matrix : {&hessian_, &inverse_, &scratch_}) matrix->resize(n * n);
  search_.evaluate(objective, point, gradient_.data(), hessian_.data());
  for (std::size_t j = 0; j < n; ++j) {
    const double unit = 1 / std::sqrt(std::abs(hessian_[j * n + j]));
    units_[j] = std::isnormal(unit) ? unit : search_.unit()[j];
  }
  measure_gap();
  const double first_gap = gap_;
  size_ = std::clamp(gap_, 1e-12, 1.0);
  before_.assign(point_.begin(), point_.end());

  bool has_failed = false;
  while (!has_failed && (last_share_ > sharp_share || gap_ > closed_gap * size_ + noise(value_))) {
    const bool is_at_resolution = resolution() > 1e-3 * gap_ && resolution() > 1e-15 * size_;
    if (is_at_resolution || last_share_ < 1e-40) break;
    has_failed = !take_stage();
  }
  rounding_.set(0);
  // A scale that shrinks with the width keeps the gap open. A sum of squares has no such scale.
  if (objective.residuals == nullptr && last_share_ < 1e-6 &&
      gap_ > std::max(0.1 * first_gap, narrow_gap)) {
    return {Status::no_maximum,
            "the likelihood grows without limit as the model fits the data exactly; fix the "
            "scale, bound it, or add a prior and use map"};
  }
  if (has_failed && gap_ > narrow_gap * size_ + 100 * noise(value_)) return stopped_short();
  finish();
  if (!passes_directional_check()) return stopped_short();
  if (edges_.empty()) return {};
  return {Status::boundary, namer_.describe_edges(edges_), edges_};
}

void CornerPath::measure_gap() {
  last_share_ = rounding_.share();
  rounding_.set(0);
  const double exact = search_.evaluate(*objective_, point_.data());
  rounding_.set(last_share_);
  value_ = search_.evaluate(*objective_, point_.data());
  gap_ = std::isfinite(exact) ? std::abs(value_ - exact) : 1;
}

/// The Newton decrement that the rounding error of the coordinates alone can leave.
double CornerPath::resolution() const {
  double sum = 0;
  for (std::size_t j = 0; j < point_.size(); ++j) {
    const double error = 2 * std::numeric_limits<double>::epsilon() * point_[j];
    if (!search_.is_held(j)) sum += error * std::abs(hessian_[j * point_.size() + j]) * error;
  }
  return sum;
}

/// If it fails, the point and the edges are those of the stage before.
bool CornerPath::take_stage() {
  const Point start(point_.begin(), point_.end());
  rounding_.set(shrinkage * last_share_);
  try_point(extrapolated(shrinkage));

  Edges edges(search_, coordinates_, *objective_, point_.data(), edges_);
  bool has_converged = false;
  do {
    has_converged = descend();
    if (has_converged) continue;
    search_.minimize(*objective_, point_.data());
    has_converged = descend();
  } while (edges.hold_those_no_worse() || edges.release_those_better_inside());

  if (!has_converged || edges.unbounded()) {
    for (const Edge edge : edges.held()) search_.hold(edge.coordinate, false);
    for (const Edge edge : edges_) search_.hold(edge.coordinate, true);
    std::ranges::copy(start, point_.begin());
    return false;
  }
  edges_ = edges.held();
  before_ = start;
  measure_gap();
  return true;
}

/// The quadratic model holds only within a width of a corner, over which the objective changes by
/// about the gap. So the decrement must be far smaller than that.
bool CornerPath::descend() {
  const double tolerance = std::max(1e-6 * std::min(gap_, size_), 1e-16 * size_);
  for (int round = 0; round < 100; ++round) {
    if (!solve_for_step()) return false;
    if (decrement_ <= tolerance + resolution()) {
      for (std::size_t j = 0; j < point_.size() && is_convex_; ++j) point_[j] += step_[j];
      return is_convex_;
    }
    if (!search_line()) return false;
  }
  return false;
}

/// Between corners there may be no curvature at all, so a slight ridge is always added.
bool CornerPath::solve_for_step() {
  const std::size_t n = point_.size();
  value_ = search_.evaluate(*objective_, point_.data(), gradient_.data(), hessian_.data());
  for (int doubt = 0; doubt < 20 && std::isfinite(value_); ++doubt) {
    const double growth = std::pow(100.0, doubt);
    ridged_ = hessian_;
    for (std::size_t j = 0; j < n; ++j) {
      double& diagonal = ridged_[j * n + j];
      diagonal += growth *
                  (1e-14 * std::abs(diagonal) + 1e-4 * rounding_.share() / (units_[j] * units_[j]));
    }
    if (numerics::invert_positive_definite(ridged_.data(), n, inverse_.data(), scratch_.data()) ==
        0)
      continue;
    for (std::size_t i = 0; i < n; ++i) {
      step_[i] = -std::inner_product(gradient_.begin(), gradient_.end(), &inverse_[i * n], 0.0);
    }
    decrement_ = -dot(gradient_, step_);
    is_convex_ = doubt <= 2;
    return std::isfinite(decrement_);
  }
  return false;
}

/// Halves the step until it falls. A fall too small to see in the values is judged by the slope.
bool CornerPath::search_line() {
  for (int halvings = 0; halvings < 80; ++halvings) {
    const double length = std::ldexp(1.0, -halvings);
    trial_.assign(point_.begin(), point_.end());
    for (std::size_t j = 0; j < trial_.size(); ++j) trial_[j] += length * step_[j];
    const double fall = value_ - search_.evaluate(*objective_, trial_.data());
    bool is_better = fall > 0.1 * length * decrement_;
    if (std::abs(fall) <= 10 * noise(value_) + 1e-3 * gap_ &&
        length * decrement_ < 100 * noise(value_) + 1e-2 * gap_) {
      search_.evaluate(*objective_, trial_.data(), gradient_.data());
      is_better = dot(gradient_, step_) <= decrement_ / 2;
    }
    if (!is_better) continue;
    const bool has_moved = !std::ranges::equal(trial_, point_);
    std::ranges::copy(trial_, point_.begin());
    return has_moved;
  }
  return false;
}

/// Moves there unless it is worse by more than `slack`.
void CornerPath::try_point(const Point& candidate, double slack) {
  const double here = search_.evaluate(*objective_, point_.data());
  if (search_.evaluate(*objective_, candidate.data()) <= here + slack) {
    std::ranges::copy(candidate, point_.begin());
  }
}

CornerPath::Point CornerPath::extrapolated(double share_of_last_move) const {
  Point ahead(point_.begin(), point_.end());
  for (std::size_t j = 0; j < ahead.size(); ++j) {
    const double move = point_[j] - before_[j];
    if (std::isfinite(move) && !search_.is_held(j)) ahead[j] += share_of_last_move * move;
  }
  return ahead;
}

/// Goes on to a width of 0. A coordinate that ends within rounding of 0, as under a Laplace prior,
/// is exactly 0.
void CornerPath::finish() {
  try_point(extrapolated(shrinkage / (1 - shrinkage)), noise(value_));
  Point snapped(point_.begin(), point_.end());
  for (std::size_t j = 0; j < snapped.size(); ++j) {
    if (std::abs(snapped[j]) < 1e-9 * units_[j]) snapped[j] = 0;
  }
  try_point(snapped, noise(value_));
}

bool CornerPath::leads_down(const Point& direction, double value) {
  double longest = 0;
  for (std::size_t j = 0; j < direction.size(); ++j) {
    if (!search_.is_held(j)) longest = std::max(longest, std::abs(direction[j]) / units_[j]);
  }
  if (longest == 0) return false;
  for (const double length : {1e-3, -1e-3, 1e-5, -1e-5}) {
    trial_.assign(point_.begin(), point_.end());
    for (std::size_t j = 0; j < trial_.size(); ++j) {
      if (!search_.is_held(j)) trial_[j] += length / longest * direction[j];
    }
    if (search_.evaluate(*objective_, trial_.data()) < value - 10 * (gap_ + negligible(value)))
      return true;
  }
  return false;
}

/// The exact objective must not fall along a coordinate, nor along an axis of the last stage's
/// Hessian. The weak ones among those run along the creases that the point is on.
bool CornerPath::passes_directional_check() {
  const std::size_t n = point_.size();
  const double value = search_.evaluate(*objective_, point_.data());
  if (!std::isfinite(value)) return false;
  for (std::size_t i = 0; i < n * n; ++i) scratch_[i] = hessian_[i] * units_[i / n] * units_[i % n];
  const bool has_axes = std::ranges::all_of(scratch_, [](double x) { return std::isfinite(x); });
  std::vector<Point> directions =
      has_axes ? numerics::symmetric_spectrum(scratch_.data(), n).vectors : std::vector<Point>();
  for (std::size_t j = 0; j < n; ++j) directions.emplace_back(n)[j] = 1;
  return std::ranges::none_of(directions, [&](Point& direction) {
    for (std::size_t j = 0; j < n; ++j) direction[j] *= units_[j];
    return leads_down(direction, value);
  });
}

}  // namespace thetahat::solve
