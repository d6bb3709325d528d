// Which valleys the Examiner walks along when the Hessian leaves it in doubt, and what it then
// does.
#include <algorithm>
#include <array>
#include <cmath>

#include "inference/solve/optimality_check.hpp"

namespace thetahat::solve {

Valley::Finding Examiner::explore(Status so_far) {
  const bool was_cut_short = so_far == Status::not_converged && !search_.has_default_options();
  if (was_cut_short || !std::isfinite(local_.value)) return {};
  const bool is_stationary = so_far == Status::ok || so_far == Status::not_identified;
  const std::size_t loosest = is_stationary ? loosest_coordinate() : 0;
  if (so_far == Status::ok && is_bowl_along(loosest)) return {};

  Valley valley(search_, coordinates_, *objective_, point_);
  for (const Edge edge : edges_ahead()) {
    Valley::Finding finding = valley.follow(edge);
    if (finding.kind != Valley::Finding::nothing) return finding;
  }
  return is_stationary && !search_.is_held(loosest) ? valley.sidestep(loosest) : Valley::Finding();
}

/// The one whose variance is greatest for its unit, or that has most part in a flat direction.
std::size_t Examiner::loosest_coordinate() const {
  const std::size_t n = point_.size();
  const bool is_flat = local_.spectrum.values[0] < flat_curvature;
  Direction errors = local_.standard_error_along(0);
  for (std::size_t j = 0; j < n; ++j) {
    if (!is_flat) errors[j] = std::sqrt(local_.covariance[j * n + j]);
    errors[j] = search_.is_held(j) ? 0 : std::abs(errors[j]) / search_.unit()[j];
  }
  return std::ranges::max_element(errors) - errors.begin();
}

/// Whether a standard error to either side costs about 0.5, as the Hessian says that it should.
bool Examiner::is_bowl_along(std::size_t coordinate) {
  const std::size_t n = point_.size();
  const double* const row = &local_.covariance[coordinate * n];
  const Direction direction(row, row + n);
  return std::ranges::all_of(std::array{-1.0, 1.0}, [&](double side) {
    const double rise = rise_along(direction, side / std::sqrt(row[coordinate]));
    return rise > 0.2 && rise < 1.5;
  });
}

/// A coefficient that runs off is a failure, but an argument of a family reaches a limit of it.
bool Examiner::has_edges(std::size_t coordinate) const {
  return !coordinates_.is_of_covariance(coordinate) &&
         (coordinates_.is_transformed(coordinate) || parameter_at(coordinate).is_argument);
}

/// The two edges, at most, that the search has gone farthest towards.
std::vector<Edge> Examiner::edges_ahead() const {
  std::vector<std::pair<double, Edge>> ranked;
  for (std::size_t j = 0; j < point_.size(); ++j) {
    if (search_.is_held(j) || coordinates_.is_share(j) || !has_edges(j)) continue;
    const double way = point_[j] - search_.origin()[j];
    const double logs = coordinates_.is_transformed(j)
                            ? std::abs(way)
                            : std::log1p(std::abs(way) / search_.unit()[j]) / 2;
    if (logs > 1) ranked.emplace_back(-logs, Edge{j, way < 0 ? -1 : 1});
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  std::vector<Edge> edges;
  for (std::size_t k = 0; k < ranked.size() && k < 2; ++k) edges.push_back(ranked[k].second);
  return edges;
}

/// Of all that run off towards these edges, if any of them is a coefficient; else none.
std::vector<std::string> Examiner::names_running_off(const std::vector<Edge>& edges) const {
  const auto is_sound = [&](Edge edge) {
    return edge.side == 0 || (has_edges(edge.coordinate) &&
                              (edge.side < 0 || !coordinates_.is_share(edge.coordinate)));
  };
  if (std::ranges::all_of(edges, is_sound)) return {};
  Direction direction(point_.size());
  for (const Edge edge : edges) direction[edge.coordinate] = edge.side;
  return names_along({direction}, std::vector(point_.size(), 1.0));
}

std::vector<std::string> Examiner::names_moved_to(const Valley::Point& other) const {
  Direction direction = other;
  for (std::size_t j = 0; j < direction.size(); ++j) direction[j] -= point_[j];
  return names_along({direction}, search_.unit());
}

/// Those that ran off with the first edge stay free, so that the errors of the rest allow for what
/// the limit leaves open, such as their ratio.
void Examiner::go_to(const Valley::Finding& finding) {
  std::ranges::copy(finding.point, point_.begin());
  for (const Edge& edge : finding.edges) {
    if (edge.side == 0 || &edge == finding.edges.data()) search_.hold(edge.coordinate, true);
  }
  search_.minimize(*objective_, point_.data());
}

}  // namespace thetahat::solve
