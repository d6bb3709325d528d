#include "inference/solve/active_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace thetahat::solve {

double value_at(Edge edge, const model::Transform& coordinates) {
  const graph::Bounds bounds = coordinates.bounds(coordinates.parameter_of(edge.coordinate));
  return edge.side < 0 ? bounds.lower : bounds.upper;
}

double negligible(double value) { return 1e-9 + 1e-13 * std::abs(value); }

double Edges::value_with(std::size_t coordinate, double moved_to) {
  const double was = std::exchange(point_[coordinate], moved_to);
  const double value = search_.evaluate(objective_, point_.data());
  point_[coordinate] = was;
  return value;
}

std::optional<double> Edges::reach(Edge edge, double value) {
  const std::size_t j = edge.coordinate;
  const double ceiling = value + negligible(value);
  // The way there must not lead uphill, or the edge would be another optimum than this one.
  const double near = value_with(j, point_[j] + edge.side);
  if (!(near <= ceiling)) return std::nullopt;
  if (std::isfinite(value_at(edge, coordinates_))) {
    const double on_edge = value_with(j, edge.side * infinity);
    if (std::isfinite(on_edge)) {
      return on_edge <= ceiling ? std::optional(edge.side * infinity) : std::nullopt;
    }
  }
  // The edge itself gives no number, so see what the objective tends to.
  const double far = value_with(j, point_[j] + 10 * edge.side);
  const double farther = value_with(j, point_[j] + 20 * edge.side);
  if (!(far <= ceiling && farther <= far + negligible(value))) return std::nullopt;
  if (farther == -infinity ||
      (far - farther > 1 && value_with(j, point_[j] + 40 * edge.side) < farther - 1)) {
    unbounded_ = edge;
  }
  return far - farther > 1e-6 ? std::nullopt : std::optional(point_[j] + 20 * edge.side);
}

bool Edges::hold_those_no_worse() {
  const std::size_t already = held_.size();
  double value = search_.evaluate(objective_, point_.data());
  for (std::size_t j = 0; j < point_.size() && !unbounded_; ++j) {
    if (!coordinates_.is_transformed(j) || search_.is_held(j) ||
        std::ranges::count(released_, j) > 0)
      continue;
    const auto below = reach({j, -1}, value);
    const auto above = coordinates_.is_share(j) ? std::nullopt : reach({j, 1}, value);
    // If both will do, the parameter does not matter: that is a flat direction.
    if (below.has_value() == above.has_value()) continue;
    if (coordinates_.is_share(j) && value_with(j, 0) <= value + negligible(value)) continue;
    point_[j] = below ? *below : *above;
    held_.push_back({j, below ? -1 : 1});
    search_.hold(j, true);
    value = search_.evaluate(objective_, point_.data());
  }
  return held_.size() > already;
}

bool Edges::release_those_better_inside() {
  const double value = search_.evaluate(objective_, point_.data());
  for (auto edge = held_.begin(); edge != held_.end(); ++edge) {
    const std::size_t j = edge->coordinate;
    const double start = coordinates_.is_share(j) ? 0 : search_.origin()[j];
    for (int rung = 0; rung < 8; ++rung) {
      const double inside = start + 2.5 * rung * edge->side;
      if (!(value_with(j, inside) < value - 100 * negligible(value))) continue;
      point_[j] = inside;
      search_.hold(j, false);
      released_.push_back(j);
      held_.erase(edge);
      return true;
    }
  }
  return false;
}

}  // namespace thetahat::solve
