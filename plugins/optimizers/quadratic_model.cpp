// The trust-region subproblem, after Moré and Sorensen (1983), "Computing a trust region step".
//
// The best step solves (H + shift I) p = -g, for the least shift >= 0 that makes the matrix
// positive semidefinite and |p| <= radius. For any shift that factors, no step in the region falls
// by more than (-g'p + shift radius^2) / 2, which tells when a step is good enough.
#include "quadratic_model.hpp"

#include <algorithm>
#include <cmath>
#include <thetahat/sizes.hpp>

namespace thetahat {
namespace {

/// The fraction of the radius, or of the best possible fall, by which a step may miss.
constexpr double slack = 0.1;
/// A smaller pivot has no finite reciprocal.
constexpr double least_pivot = 1e-300;

/// The most that any step within the radius could fall, from one that was solved with `shift`.
double fall_bound(const Step& step, double shift, double radius) {
  return step.predicted_fall + shift * (radius * radius - step.length * step.length) / 2;
}

}  // namespace

/// Bounds on the shift.
struct QuadraticModel::Bracket {
  double low;
  double high;

  bool holds(double shift) const { return shift > low && shift < high; }
  double middle() const {
    return std::max(std::sqrt(low) * std::sqrt(high), low + 1e-3 * (high - low));
  }
};

/// Factors A = H + shift I + ridge |diag(H)|. False unless A is positive definite by more than
/// rounding error, a test that does not depend on the coordinates' units.
bool QuadraticModel::factor(double shift, double ridge) {
  const auto reciprocal = [&](double unshifted, double diagonal) {
    const double pivot = unshifted + (shift + ridge * std::abs(diagonal));
    const bool is_positive =
        pivot > sdk::negligible_pivot * std::abs(diagonal) && pivot > least_pivot;
    return is_positive ? std::optional(1 / pivot) : std::nullopt;
  };
  if (!order_.empty()) {
    const auto entry = [&](std::size_t i, std::size_t j) {
      return hessian_[order_[i] * n_ + order_[j]];
    };
    return sdk::factor_ldl(n_, entry, factors_.data(), reciprocal);
  }
  return sdk::with_size(n_, [&](auto n) {
    const auto entry = [&](std::size_t i, std::size_t j) { return hessian_[i * n + j]; };
    return sdk::factor_ldl(n, entry, factors_.data(), reciprocal);
  });
}

/// As sdk::solve_ldl, with the last factors.
double QuadraticModel::divide(double* x) const {
  if (order_.empty())
    return sdk::with_size(n_, [&](auto n) { return sdk::solve_ldl(n, factors_.data(), x); });
  std::vector<double> ordered(n_);
  for (std::size_t i = 0; i < n_; ++i) ordered[i] = x[order_[i]];
  const double size = sdk::solve_ldl(n_, factors_.data(), ordered.data());
  for (std::size_t i = 0; i < n_; ++i) x[order_[i]] = ordered[i];
  return size;
}

/// The step p = -(H + shift I)^-1 g, with the last factorisation.
Step QuadraticModel::solve(double shift) {
  double* const p = move_.data();
  for (std::size_t i = 0; i < n_; ++i) p[i] = -gradient_[i];
  const double descent = divide(p);  // -g'p
  const double length = norm(p, n_);
  return {p, length, (descent + shift * length * length) / 2};
}

std::optional<Step> QuadraticModel::newton_step() {
  if (!factor(0)) return std::nullopt;
  const Step step = solve(0);
  return std::isfinite(step.length) ? std::optional(step) : std::nullopt;
}

/// Chebyshev's method adds -H^-1 T[p, p] / 2. With p = a s + the rest, for the last step s,
/// T[p, p] is about a (H - H before)(2 p - a s).
void QuadraticModel::bend(const Step& newton, const double* last, const double* hessian_before) {
  sdk::with_size(n_, [&](auto n) {
    double last_size = 0;
    for (std::size_t i = 0; i < n; ++i) last_size += last[i] * dot(hessian_ + i * n, last, n);
    // Where the steps do not shrink, as on the way to an infinite bound, a cubic is no better a
    // model.
    if (!(2 * newton.predicted_fall <= 0.1 * last_size)) return;
    const double a = -dot(gradient_, last, n) / last_size;
    double* const correction = scratch_.data();
    for (std::size_t i = 0; i < n; ++i) {
      double sum = 0;
      for (std::size_t j = 0; j < n; ++j)
        sum += (hessian_[i * n + j] - hessian_before[i * n + j]) * (2 * move_[j] - a * last[j]);
      correction[i] = -a * sum / 2;
    }
    if (!(divide(correction) <= 0.05 * newton.predicted_fall)) return;
    for (std::size_t i = 0; i < n; ++i) move_[i] += correction[i];
  });
}

Step QuadraticModel::step_within(double radius) {
  // If H is merely singular, a ridge a little above its rounding error gives the Newton step in
  // all directions but the flat ones. The shift is for a diagonal of exactly 0.
  if (factor(1e-200, 1e-11)) {
    const Step step = solve(0);
    if (step.length <= radius) return step;
  }
  return shifted_step(radius);
}

Step QuadraticModel::shifted_step(double radius) {
  Bracket bracket = bracket_shift(radius);
  double shift = bracket.low;
  for (int attempt = 0; attempt < 60; ++attempt) {
    if (!factor(shift)) {
      bracket.low = shift;
      shift = bracket.middle();
      continue;
    }
    const Step step = solve(shift);
    if (std::abs(step.length - radius) <= slack * radius) return step;
    if (step.length < radius) {
      if (step.predicted_fall >= (1 - slack) * fall_bound(step, shift, radius)) return step;
      bracket.high = shift;
      if (auto found = solve_hard_case(step, shift, radius, bracket)) return *found;
    } else {
      bracket.low = shift;
    }
    shift = next_shift(shift, step.length, radius);
    if (!bracket.holds(shift)) shift = bracket.middle();
  }
  if (factor(bracket.high)) return solve(bracket.high);
  return {move_.data(), 0, 0};
}

/// No eigenvalue of H is larger in size than its largest absolute row sum.
QuadraticModel::Bracket QuadraticModel::bracket_shift(double radius) const {
  double largest_sum = 0;
  double least_diagonal = 0;
  for (std::size_t i = 0; i < n_; ++i) {
    double sum = 0;
    for (std::size_t j = 0; j < n_; ++j) sum += std::abs(hessian_[i * n_ + j]);
    largest_sum = std::max(largest_sum, sum);
    least_diagonal = std::min(least_diagonal, hessian_[i * n_ + i]);
  }
  const double gradient_per_radius = norm(gradient_, n_) / radius;
  return {std::max(-least_diagonal, gradient_per_radius - largest_sum),
          gradient_per_radius + 2 * largest_sum};
}

/// Newton's method on 1/|p| = 1/radius, which is nearly linear in the shift.
double QuadraticModel::next_shift(double shift, double length, double radius) {
  double* w = scratch_.data();
  std::copy_n(move_.data(), n_, w);
  return shift + length * length / divide(w) * (length - radius) / radius;
}

/// Inverse iteration: puts in `scratch_` a unit z with a small z'(H + shift I)z, and returns that.
double QuadraticModel::find_weakest_direction() {
  double* z = scratch_.data();
  // An irregular start, so that no symmetry of the problem makes it orthogonal to the answer.
  for (std::size_t i = 0; i < n_; ++i) z[i] = std::sin(static_cast<double>((i + 1) * (i + 1)));
  double curvature = 0;
  for (int pass = 0; pass < 3; ++pass) {
    const double root = std::sqrt(divide(z));
    const double length = norm(z, n_);
    for (std::size_t i = 0; i < n_; ++i) z[i] /= length;
    curvature = (root / length) * (root / length);
  }
  return curvature;
}

/// The model's best multiple of a step that the shift has cut short, if that falls by `enough`.
std::optional<Step> QuadraticModel::stretch(const Step& step, double shift, double radius,
                                            double enough) {
  const double shifted = shift * step.length * step.length;
  const double descent = 2 * step.predicted_fall - shifted;  // -g'p
  const double curvature = descent - shifted;                // p'Hp
  const double t = std::min(radius / step.length, curvature > 0 ? descent / curvature : infinity);
  const double fall = t * (descent - t * curvature / 2);
  if (!(fall >= enough)) return std::nullopt;
  for (std::size_t i = 0; i < n_; ++i) move_[i] *= t;
  return Step{move_.data(), t * step.length, fall};
}

/// The hard case, as at a saddle: g has no part along the direction z of most negative curvature,
/// so no shift reaches the boundary of the region. The step goes there as p + t z instead.
std::optional<Step> QuadraticModel::solve_hard_case(const Step& inner, double shift, double radius,
                                                    Bracket& bracket) {
  const double curvature = find_weakest_direction();
  if (!(curvature < shift / 2)) return std::nullopt;  // H may be just flat along z.
  bracket.low = std::max(bracket.low, shift - curvature);

  // Negative curvature seldom lasts far, so it is used only once the gradient has little to offer.
  const double bound = fall_bound(inner, shift, radius);
  if (auto stretched = stretch(inner, shift, radius, slack * slack * bound)) return stretched;

  // The smaller root of |p + t z| = radius, which falls short of the bound by t^2 curvature / 2.
  const double along = dot(move_.data(), scratch_.data(), n_);
  const double room = radius * radius - inner.length * inner.length;
  const double t = room / (along + std::copysign(std::sqrt(along * along + room), along));
  const double shortfall = t * t * curvature / 2;
  if (shortfall > slack * bound) return std::nullopt;
  for (std::size_t i = 0; i < n_; ++i) move_[i] += t * scratch_[i];
  return Step{move_.data(), radius, bound - shortfall};
}

}  // namespace thetahat
