#include "inference/solve/optimality_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/solve/active_bounds.hpp"
#include "inference/solve/ridge_search.hpp"
#include "inference/solve/stationary_point.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

/// A small decrement is not enough: it is as small where the objective only levels off, as under
/// separation. But there the curvature has faded, and Newton's step is still a long one.
bool is_plain_optimum(const Search& search, const QuadraticModel& local) {
  if (!std::isfinite(local.value) || local.independence < tolerance::weak_curvature ||
      !(local.decrement <= tolerance::converged_decrement)) {
    return false;
  }
  const std::size_t n = local.step.size();
  for (std::size_t j = 0; j < n; ++j) {
    const double unit = search.units()[j];
    const bool is_sharp = std::abs(local.step[j]) <= tolerance::converged_step * unit &&
                          local.covariance[j * n + j] * tolerance::weak_curvature <= unit * unit;
    if (!search.is_fixed(j) && !is_sharp) return false;
  }
  return true;
}

void settle_on_bounds(const Iterate& at, ActiveBounds& bounds) {
  at.transform().rebase(at.point.data());
  while (!bounds.unbounded() && bounds.update()) {
    if (!bounds.unbounded()) at.minimize();
    at.transform().rebase(at.point.data());
  }
}

Termination running_off_to(const std::vector<ActiveBound>& bounds, const Iterate& at) {
  Direction direction(at.point.size());
  for (const ActiveBound bound : bounds) direction[bound.coordinate] = bound.side;
  return {Reason::running_off,
          parameters_along({direction}, std::vector(direction.size(), 1.0), at.search)};
}

Termination flat_towards(Direction other_point, const Iterate& at) {
  for (std::size_t j = 0; j < other_point.size(); ++j) other_point[j] -= at.point[j];
  return {Reason::flat, parameters_along({other_point}, at.search.units(), at.search)};
}

/// Coordinates that ran off with the first bound stay free. The errors of the other parameters then
/// allow for what the limit leaves open, such as the ratio of two that are both infinite.
void search_on_from(const RidgeFinding& finding, const Iterate& at) {
  at.move_to(finding.point);
  for (const ActiveBound& bound : finding.bounds) {
    if (bound.side == 0 || &bound == finding.bounds.data()) at.search.fix(bound.coordinate);
  }
  at.minimize();
}

/// Joins what was found of the free coordinates with the bounds that the others are on.
Termination with_bounds(Termination interior, std::vector<ActiveBound> bounds, const Iterate& at,
                        double value) {
  if (interior.is_optimum()) {
    std::ranges::sort(bounds, {}, &ActiveBound::coordinate);
    return optimum_on(std::move(bounds), at.transform());
  }
  if (interior.reason != Reason::flat || bounds.empty()) return interior;
  const auto is_attained = [&](ActiveBound each) { return std::isinf(at.point[each.coordinate]); };
  if (std::abs(value) < tolerance::certain && std::ranges::none_of(bounds, is_attained))
    return failure_on(Reason::certain_in_limit, bounds, at.transform());
  // Far along a ridge, the Hessian has no digits left for those that ran off together.
  const auto has_run_off = [&](std::uint32_t parameter) {
    return std::ranges::any_of(bounds, [&](ActiveBound each) {
      return each.side != 0 && at.transform().parameter_of(each.coordinate) == parameter;
    });
  };
  if (!interior.parameters.empty() && std::ranges::all_of(interior.parameters, has_run_off))
    return with_bounds({}, std::move(bounds), at, value);
  Termination flat = failure_on(Reason::flat, bounds, at.transform());
  flat.parameters = std::move(interior.parameters);
  return flat;
}

void add_new(const std::vector<ActiveBound>& found, std::vector<ActiveBound>& known) {
  for (const ActiveBound bound : found) {
    if (std::ranges::count(known, bound.coordinate, &ActiveBound::coordinate) == 0)
      known.push_back(bound);
  }
}

Termination investigate(const Iterate& at, QuadraticModel& local) {
  if (local.value == infinity) return {Reason::infeasible};
  ActiveBounds bounds(at);
  std::vector<ActiveBound> limits;  // the bounds reached along a ridge
  Termination interior;
  double further_fall = 0;
  for (int round = 0;; ++round) {
    settle_on_bounds(at, bounds);
    if (const std::optional<ActiveBound> bound = bounds.unbounded())
      return failure_on(Reason::unbounded, {&*bound, 1}, at.transform());
    local.expand(at);
    const bool is_plain = is_plain_optimum(at.search, local);
    const bool is_exact = is_plain && local.decrement <= tolerance::exact_decrement;
    interior = is_exact ? Termination() : classify_interior(at, local);
    if ((is_plain && interior.is_optimum()) || round == tolerance::ridge::most_rounds) break;

    const RidgeFinding finding = search_ridges(at, local, interior.status());
    if (finding.kind == RidgeFinding::nothing) break;
    if (finding.kind == RidgeFinding::equal_point) {
      if (interior.is_optimum()) interior = flat_towards(finding.point, at);
      break;
    }
    if (!are_attainable(finding.bounds, at.transform())) {
      Termination failure = running_off_to(finding.bounds, at);
      if (!failure.parameters.empty()) return failure;
    }
    search_on_from(finding, at);
    add_new(finding.bounds, limits);
    further_fall = finding.further_fall;
    if (finding.further_fall == 0) continue;
    // The point stays as far along the ridge as doubles hold it, and has converged there.
    local.expand(at);
    interior = {};
    break;
  }

  // A coordinate that ran off with another may since have been fixed on its own.
  add_new(bounds.active(), limits);
  Termination termination = with_bounds(std::move(interior), std::move(limits), at, local.value);
  termination.further_fall = further_fall / at.search.objective_scale();
  return termination;
}

}  // namespace

Termination check_optimality(const Iterate& at, QuadraticModel& local) {
  at.search.anchor(at.objective, at.point.data());
  if (const auto singular = at.transform().singular_coordinate(at.point.data()))
    return failure_on(Reason::unbounded, {{{*singular, -1}}}, at.transform());
  local.expand(at);
  if (!is_plain_optimum(at.search, local)) return investigate(at, local);
  if (local.decrement > tolerance::exact_decrement) {
    for (std::size_t j = 0; j < at.point.size(); ++j) at.point[j] += local.step[j];
    local.expand(at);
    if (!is_plain_optimum(at.search, local)) return investigate(at, local);
  }
  return {};
}

}  // namespace thetahat::solve
