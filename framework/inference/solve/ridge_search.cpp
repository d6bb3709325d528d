#include "inference/solve/ridge_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "inference/solve/stationary_point.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

bool has_attainable_bounds(std::size_t coordinate, const model::Transform& transform) {
  return !transform.is_of_covariance(coordinate) &&
         (transform.is_transformed(coordinate) || transform.parameter_at(coordinate).is_argument);
}

/// The coordinate whose variance is greatest for its unit, or that has most part in a flat
/// direction.
std::size_t loosest_coordinate(const Search& search, const QuadraticModel& local) {
  const std::size_t n = local.gradient.size();
  const bool is_flat = local.spectrum.values[0] < tolerance::flat_curvature;
  Direction errors = local.standard_error_along(0);
  for (std::size_t j = 0; j < n; ++j) {
    if (!is_flat) errors[j] = std::sqrt(local.covariance[j * n + j]);
    errors[j] = search.is_fixed(j) ? 0 : std::abs(errors[j]) / search.units()[j];
  }
  return std::ranges::max_element(errors) - errors.begin();
}

/// Whether a standard error to either side costs about 0.5, as the Hessian says that it should.
bool is_quadratic_along(std::size_t coordinate, const Iterate& at, const QuadraticModel& local) {
  const std::size_t n = at.point.size();
  const double* const row = &local.covariance[coordinate * n];
  const Direction direction(row, row + n);
  return std::ranges::all_of(std::array{-1.0, 1.0}, [&](double side) {
    const double rise = rise_along(at, local, direction, side / std::sqrt(row[coordinate]));
    return rise > tolerance::ridge::least_quadratic_rise &&
           rise < tolerance::ridge::most_quadratic_rise;
  });
}

/// The bounds that the search has gone farthest towards.
std::vector<ActiveBound> bounds_ahead(const Iterate& at) {
  const model::Transform& transform = at.transform();
  std::vector<std::pair<double, ActiveBound>> ranked;
  for (std::size_t j = 0; j < at.point.size(); ++j) {
    if (at.search.is_fixed(j) || transform.is_of_simplex(j) || !has_attainable_bounds(j, transform))
      continue;
    const double move = at.point[j] - at.search.origin()[j];
    const double logs = transform.is_transformed(j)
                            ? std::abs(move)
                            : std::log1p(std::abs(move) / at.search.units()[j]) / 2;
    if (logs > tolerance::ridge::least_move)
      ranked.emplace_back(-logs, ActiveBound{j, move < 0 ? -1 : 1});
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  std::vector<ActiveBound> bounds;
  for (std::size_t k = 0; k < ranked.size() && k < tolerance::ridge::most_bounds_ahead; ++k)
    bounds.push_back(ranked[k].second);
  return bounds;
}

}  // namespace

RidgeFinding search_ridges(const Iterate& at, const QuadraticModel& local, Status so_far) {
  // Whoever sets an optimizer's options wants to know what that search achieves.
  const bool was_cut_short = so_far == Status::not_converged && !at.search.has_default_options();
  if (was_cut_short || !std::isfinite(local.value)) return {};
  const bool is_stationary = so_far == Status::ok || so_far == Status::not_identified;
  const std::size_t loosest = is_stationary ? loosest_coordinate(at.search, local) : 0;
  if (so_far == Status::ok && is_quadratic_along(loosest, at, local)) return {};

  RidgeProfile profile(at);
  const std::vector<ActiveBound> ahead = bounds_ahead(at);
  RidgeFinding followed;
  for (const ActiveBound bound : ahead) {
    if (followed.kind == RidgeFinding::nothing) followed = profile.follow(bound);
  }
  if (followed.kind == RidgeFinding::limit) return followed;
  for (const ActiveBound bound : ahead) {
    if (ahead.size() < 2 || !at.transform().is_transformed(bound.coordinate)) continue;
    RidgeFinding finding = profile.extrapolate(bound);
    if (finding.bounds.size() > 1) return finding;
  }
  if (followed.kind != RidgeFinding::nothing) return followed;
  return is_stationary && !at.search.is_fixed(loosest) ? profile.sidestep(loosest) : RidgeFinding();
}

bool are_attainable(const std::vector<ActiveBound>& bounds, const model::Transform& transform) {
  return std::ranges::all_of(bounds, [&](ActiveBound bound) {
    return bound.side == 0 || (has_attainable_bounds(bound.coordinate, transform) &&
                               (bound.side < 0 || !transform.is_of_simplex(bound.coordinate)));
  });
}

}  // namespace thetahat::solve
