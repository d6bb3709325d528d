#include "inference/solve/stationary_point.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

/// Newton steps that leave flat directions alone. What gradient is left bends the Hessian, and
/// would hide a curved ridge such as that of a*b.
void polish(const Iterate& at, QuadraticModel& local) {
  local.decompose(at.search.units());
  for (int round = 0; round < tolerance::most_polishing_steps &&
                      local.decrement <= tolerance::converged_decrement &&
                      local.decrement > tolerance::polished_decrement;
       ++round) {
    const QuadraticModel before = local;
    const std::vector<double> was = at.copy();
    for (std::size_t j = 0; j < at.point.size(); ++j) at.point[j] += local.step[j];
    local.expand(at);
    if (local.is_finite()) local.decompose(at.search.units());
    if (!local.is_finite() || local.decrement > before.decrement ||
        local.value > before.value + tolerance::negligible(before.value)) {
      at.move_to(was);
      local = before;
      return;
    }
  }
}

/// Newton's direction, the way that the search came, the way from 0, and the weak eigenvectors.
std::vector<Direction> suspect_directions(const Iterate& at, const QuadraticModel& local) {
  const std::size_t n = at.point.size();
  std::vector<Direction> directions(3, Direction(n));
  for (std::size_t j = 0; j < n; ++j) {
    const bool is_real = !at.transform().is_transformed(j);
    directions[0][j] = local.decrement > 0 ? local.step[j] / std::sqrt(local.decrement) : 0;
    directions[1][j] = is_real ? at.point[j] - at.search.origin()[j] : 0;
    directions[2][j] = is_real ? at.point[j] : 0;
  }
  for (std::size_t k = 0; k < n && local.spectrum.values[k] < tolerance::weak_curvature; ++k)
    directions.push_back(local.standard_error_along(k));
  return directions;
}

/// A direction of recession: one in which the objective never rises, though it does the other way.
/// At a true optimum it rises both ways within a standard error or so.
std::optional<Direction> open_direction(const Iterate& at, const QuadraticModel& local) {
  const double level = tolerance::same_height(local.value);
  const bool has_converged = local.decrement <= tolerance::converged_decrement;
  for (const Direction& direction : suspect_directions(at, local)) {
    for (const double sign : {1.0, -1.0}) {
      const auto is_level = [&](double length) {
        return rise_along(at, local, direction, sign * length) <= level;
      };
      if (std::ranges::all_of(tolerance::open_lengths, is_level) &&
          (has_converged || is_level(tolerance::far_open_length)) &&
          rise_along(at, local, direction, -sign) > tolerance::closed_rise * level) {
        return direction;
      }
    }
  }
  return std::nullopt;
}

Termination running_off_along(Direction direction, const Iterate& at) {
  Termination failure{Reason::running_off,
                      parameters_along({direction}, at.search.units(), at.search)};
  for (std::size_t j = 0; j < direction.size(); ++j) {
    if (at.search.is_fixed(j)) direction[j] = 0;
  }
  failure.direction.resize(at.transform().parameters().size());
  at.transform().to_parameters(at.point.data(), failure.direction.data());
  at.transform().push_change(direction.data(), failure.direction.data());
  return failure;
}

Termination not_converged(const Iterate& at, const QuadraticModel& local) {
  const model::Transform& transform = at.transform();
  for (std::size_t j = 0; j < at.point.size(); ++j) {
    const double move = at.point[j] - at.search.origin()[j];
    if (transform.is_transformed(j) && !transform.is_of_simplex(j) && !at.search.is_fixed(j) &&
        std::abs(move) > tolerance::longest_log_move) {
      return failure_on(Reason::unbounded, {{{j, move < 0 ? -1 : 1}}}, transform);
    }
  }
  return {local.value == -infinity ? Reason::infinite_objective : Reason::stopped_short};
}

}  // namespace

Termination classify_interior(const Iterate& at, QuadraticModel& local) {
  if (!local.is_finite()) return not_converged(at, local);
  polish(at, local);
  if (const std::optional<Direction> direction = open_direction(at, local))
    return running_off_along(*direction, at);
  const std::vector<double>& curvatures = local.spectrum.values;
  if (local.decrement > tolerance::converged_decrement ||
      curvatures[0] < tolerance::negative_curvature)
    return not_converged(at, local);

  std::vector<Direction> flat;
  for (std::size_t k = 0; k < curvatures.size() && curvatures[k] < tolerance::flat_curvature; ++k)
    flat.push_back(local.standard_error_along(k));
  if (flat.empty()) return {};
  return {Reason::flat, parameters_along(flat, local.units, at.search)};
}

double rise_along(const Iterate& at, const QuadraticModel& local, const Direction& direction,
                  double length) {
  std::vector<double> moved = at.copy();
  for (std::size_t j = 0; j < moved.size(); ++j) {
    if (!at.search.is_fixed(j)) moved[j] += length * direction[j];
  }
  return at.value_at(moved) - local.value;
}

std::vector<std::uint32_t> parameters_along(const std::vector<Direction>& directions,
                                            const std::vector<double>& units,
                                            const Search& search) {
  std::set<std::uint32_t> moving;
  for (const Direction& direction : directions) {
    const auto size = [&](std::size_t j) {
      return search.is_fixed(j) ? 0 : std::abs(direction[j]) / units[j];
    };
    double longest = 0;
    for (std::size_t j = 0; j < direction.size(); ++j) longest = std::max(longest, size(j));
    for (std::size_t j = 0; j < direction.size(); ++j) {
      if (size(j) > tolerance::moving_fraction * longest)
        moving.insert(search.transform().parameter_of(j));
    }
  }
  return {moving.begin(), moving.end()};
}

}  // namespace thetahat::solve
