#include "inference/solve/active_bounds.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

double ActiveBounds::value_with(std::size_t coordinate, double moved_to) {
  const double was = std::exchange(at_.point[coordinate], moved_to);
  const double value = at_.value();
  at_.point[coordinate] = was;
  return value;
}

std::optional<double> ActiveBounds::place_on(ActiveBound bound, double value) {
  namespace limits = tolerance::bound;
  const std::size_t j = bound.coordinate;
  const auto value_after = [&](double distance) {
    return value_with(j, at_.point[j] + distance * bound.side);
  };
  const double ceiling = value + tolerance::negligible(value);
  // The way there must not lead uphill, or the bound would be another optimum than this one.
  if (!(value_after(limits::near) <= ceiling)) return std::nullopt;
  if (!std::isinf(ParameterBound(bound, at_.transform()).value)) {
    const double on_bound = value_with(j, bound.side * infinity);
    if (std::isfinite(on_bound))
      return on_bound <= ceiling ? std::optional(bound.side * infinity) : std::nullopt;
  }
  // The bound itself gives no number, so see what the objective tends to.
  const double far = value_after(limits::far);
  const double farther = value_after(limits::farther);
  if (!(far <= ceiling && farther <= far + tolerance::negligible(value))) return std::nullopt;
  if (farther == -infinity || (far - farther > limits::unbounded_fall &&
                               value_after(limits::farthest) < farther - limits::unbounded_fall)) {
    unbounded_ = bound;
  }
  if (far - farther > limits::settled_fall) return std::nullopt;
  return at_.point[j] + limits::farther * bound.side;
}

bool ActiveBounds::fix_those_no_worse() {
  const model::Transform& transform = at_.transform();
  const std::size_t already = active_.size();
  double value = at_.value();
  for (std::size_t j = 0; j < at_.point.size() && !unbounded_; ++j) {
    const compiler::Parameter& parameter = transform.parameter_at(j);
    const int most_releases = parameter.has_dependent_bound() ? tolerance::bound::tie_releases : 0;
    if (!transform.is_transformed(j) || at_.search.is_fixed(j) ||
        std::ranges::count(released_, j) > most_releases)
      continue;
    auto below = place_on({j, -1}, value);
    auto above = transform.is_of_simplex(j) ? std::nullopt : place_on({j, 1}, value);
    // Where a dependent bound has met the other, the parameter is on both.
    const graph::Bounds room = transform.current_bounds(transform.parameter_of(j));
    if (below && above && room.lower == room.upper)
      (parameter.dependent_lower ? below : above).reset();
    // An effect's variance can be so near 0 that a long step up changes nothing, though it matters.
    if (below && above && parameter.is_of_effects &&
        value_with(j, at_.search.origin()[j]) > value + tolerance::negligible(value))
      above.reset();
    // If both bounds will do, the parameter does not matter: that is a flat direction.
    if (below.has_value() == above.has_value()) continue;
    if (transform.is_of_simplex(j) && value_with(j, 0) <= value + tolerance::negligible(value))
      continue;
    at_.point[j] = below ? *below : *above;
    active_.push_back({j, below ? -1 : 1});
    at_.search.fix(j);
    value = at_.value();
  }
  return active_.size() > already;
}

bool ActiveBounds::release_one_better_inside() {
  const double value = at_.value();
  const double to_beat = value - tolerance::bound::release_fall * tolerance::negligible(value);
  for (auto bound = active_.begin(); bound != active_.end(); ++bound) {
    const std::size_t j = bound->coordinate;
    const double start = at_.transform().is_of_simplex(j) ? 0 : at_.search.origin()[j];
    for (int trial = 0; trial < tolerance::bound::release_trials; ++trial) {
      const double inside = start + tolerance::bound::release_spacing * trial * bound->side;
      if (!(value_with(j, inside) < to_beat)) continue;
      at_.point[j] = inside;
      at_.search.release(j);
      released_.push_back(j);
      active_.erase(bound);
      return true;
    }
  }
  return false;
}

}  // namespace thetahat::solve
