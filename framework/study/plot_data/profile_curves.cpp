#include "study/plot_data/profile_curves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/numerics/matrix.hpp"

namespace thetahat::plot_data {
namespace {

double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Numbers times(const Numbers& matrix, const Numbers& vector) {
  Numbers product(vector.size());
  for (std::size_t i = 0; i < vector.size(); ++i)
    product[i] = std::inner_product(vector.begin(), vector.end(), &matrix[i * vector.size()], 0.0);
  return product;
}

/// Empty unless the matrix is clearly positive definite.
Numbers inverse_of(const Numbers& matrix, std::size_t size) {
  Numbers inverse(matrix.size()), scratch(matrix.size());
  const double pivot =
      numerics::invert_positive_definite(matrix.data(), size, inverse.data(), scratch.data());
  return pivot > 1e-11 ? inverse : Numbers();
}

}  // namespace

std::vector<graph::Bounds> parameter_bounds(graph::Evaluator& evaluator,
                                            const model::Model& model) {
  Nodes ends = model.lower;
  ends.insert(ends.end(), model.upper.begin(), model.upper.end());
  graph::Tape& tape = evaluator.compile(ends);
  tape.run();
  std::vector<graph::Bounds> bounds(model.parameters.size());
  for (std::size_t i = 0; i < bounds.size(); ++i)
    bounds[i] = {tape.number(i), tape.number(bounds.size() + i)};
  return bounds;
}

ProfileCurves::ProfileCurves(Graph& graph, graph::Evaluator& evaluator, const model::Model& model,
                             const Numbers& start)
    : graph_(graph),
      evaluator_(evaluator),
      coordinates_(model.parameters, model.simplexes, model.covariances),
      likelihood_(graph, evaluator, coordinates_, model.likelihood, model.is_fast),
      best_(coordinates_.dimension()) {
  const std::vector<graph::Bounds> bounds = parameter_bounds(evaluator, model);
  for (std::size_t i = 0; i < bounds.size(); ++i) coordinates_.set_bounds(i, bounds[i]);
  coordinates_.from_parameters(start.data(), best_.data());
  has_maximum_ = !best_.empty() && find_maximum();
}

ProfileCurves::Expansion ProfileCurves::expand(model::LogDensity& function, const Numbers& point,
                                               double sign) const {
  Expansion local{0, Numbers(point.size()), Numbers(point.size() * point.size())};
  local.value = sign * function.evaluate(point.data(), local.gradient.data(), local.hessian.data());
  for (double& entry : local.gradient) entry *= sign;
  for (double& entry : local.hessian) entry *= sign;
  return local;
}

/// On the way to an edge the decrement also vanishes, but only by a constant factor a step.
bool ProfileCurves::find_maximum() {
  double last_decrement = infinity;
  for (int round = 0; round < 15; ++round) {
    const Expansion f = expand(likelihood_, best_, -1);
    covariance_ = inverse_of(f.hessian, best_.size());
    if (covariance_.empty() || !std::isfinite(f.value)) return false;
    const Numbers step = times(covariance_, f.gradient);
    const double decrement = dot(step, f.gradient);
    least_ = f.value - decrement / 2;
    if (decrement < 1e-8) return decrement < last_decrement / 100;
    last_decrement = decrement;
    const Numbers from = best_;
    for (int halvings = 0; halvings < 10; ++halvings) {
      for (std::size_t i = 0; i < from.size(); ++i)
        best_[i] = from[i] - std::ldexp(step[i], -halvings);
      if (-likelihood_.evaluate(best_.data(), nullptr, nullptr) < f.value) break;
    }
  }
  return false;
}

/// Adding stiffness h' h'ᵀ to the Hessian of f - λ h changes no step that keeps to the constraint,
/// and makes it positive definite at a constrained minimum.
std::optional<ProfileCurves::Place> ProfileCurves::move(model::LogDensity& estimand, Place place,
                                                        double target, double se) {
  const std::size_t n = place.point.size();
  const double stiffness = 30 / (se * se);
  for (int round = 0; round < 8; ++round) {
    Expansion f = expand(likelihood_, place.point, -1);
    const Expansion h = expand(estimand, place.point, 1);
    for (std::size_t i = 0; i < n * n; ++i)
      f.hessian[i] +=
          stiffness * h.gradient[i / n] * h.gradient[i % n] - place.slope * h.hessian[i];
    const Numbers inverse = inverse_of(f.hessian, n);
    if (inverse.empty() || !std::isfinite(f.value + h.value)) return std::nullopt;

    const Numbers downhill = times(inverse, f.gradient), along = times(inverse, h.gradient);
    const double gap = target - h.value;
    const double multiplier = (gap + dot(h.gradient, downhill)) / dot(h.gradient, along);
    Numbers step(n);
    for (std::size_t i = 0; i < n; ++i) step[i] = multiplier * along[i] - downhill[i];
    const double length = dot(step, times(f.hessian, step));
    place.slope = multiplier - stiffness * gap;
    if (length < 1e-4) {
      return Place{place.point, target, f.value + dot(f.gradient, step) - least_, place.slope};
    }
    if (round > 0 && !(length < 4)) return std::nullopt;
    for (std::size_t i = 0; i < n; ++i) place.point[i] += step[i];
  }
  return std::nullopt;
}

/// In steps that each add about `pace` to the root of twice the rise.
store::Curve ProfileCurves::follow(model::LogDensity& estimand, graph::Bounds domain, Place place,
                                   double signed_se, double depth) {
  constexpr double pace = 0.2, farthest = 30;
  const auto root = [](const Place& at) { return std::sqrt(2 * std::max(at.rise, 0.0)); };
  const double origin = place.estimand, se = std::abs(signed_se);
  store::Curve curve;
  double step = pace * se;
  for (int tries = 0; tries < 50 && step > 1e-3 * se; ++tries) {
    const double room = std::abs((signed_se > 0 ? domain.upper : domain.lower) - place.estimand);
    step = std::min(step, room / 2);
    std::optional<Place> next =
        move(estimand, place, place.estimand + std::copysign(step, signed_se), se);
    if (!next || root(*next) > root(place) + 2.5 * pace) {
      step /= 2;
      continue;
    }
    if (next->rise < -1e-3) break;  // It leads to another optimum.
    step *= pace / std::clamp(root(*next) - root(place), pace / 1.5, 2 * pace);
    place = std::move(*next);
    curve.add(place.estimand, -place.rise);
    if (place.rise > depth || std::abs(place.estimand - origin) > farthest * se) break;
  }
  return curve;
}

store::Curve ProfileCurves::trace(const model::Estimand& estimand, double depth) {
  if (!has_maximum_) return {};
  model::LogDensity function(graph_, evaluator_, coordinates_, {{estimand.value, {}, scalar}},
                             false);
  const Expansion h = expand(function, best_, 1);
  const double se = std::sqrt(dot(h.gradient, times(covariance_, h.gradient)));
  if (!std::isnormal(se) || !std::isfinite(h.value)) return {};

  const Place top{best_, h.value, 0, 0};
  store::Curve curve = follow(function, estimand.domain, top, -se, depth);
  const store::Curve right = follow(function, estimand.domain, top, se, depth);
  if (curve.empty() || right.empty()) return {};
  std::ranges::reverse(curve.x);
  std::ranges::reverse(curve.y);
  curve.add(h.value, 0);
  for (std::size_t i = 0; i < right.x.size(); ++i) curve.add(right.x[i], right.y[i]);
  return curve;
}

}  // namespace thetahat::plot_data
