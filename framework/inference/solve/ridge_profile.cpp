#include "inference/solve/ridge_profile.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/quadratic_model.hpp"

namespace thetahat::solve {
namespace {

constexpr int most_steps = 32;

/// Far along a valley, terms that cancel can leave this much noise in the objective.
constexpr double valley_noise = 1e-5;

}  // namespace

double place_towards(Edge edge, int steps, const Search& search,
                     const model::Transform& coordinates) {
  const std::size_t j = edge.coordinate;
  const double distance =
      coordinates.is_transformed(j) ? 1.5 * steps : search.unit()[j] * (std::pow(4.0, steps) - 1);
  return (coordinates.is_share(j) ? 0 : search.origin()[j]) + edge.side * distance;
}

Valley::Valley(Search& search, const model::Transform& coordinates, const th_objective& objective,
               std::span<const double> point)
    : search_(search),
      coordinates_(coordinates),
      objective_(objective),
      end_{{point.begin(), point.end()}, search.evaluate(objective, point.data())},
      level_(1000 * negligible(end_.value)) {}

/// The search starts from the last stop or, if that is better, on the line through the last two.
void Valley::go_on(std::vector<Stop>& stops, std::size_t coordinate, double place) {
  Point point = stops.back().point;
  point[coordinate] = place;
  if (stops.size() > 1) {
    const Point& last = stops.back().point;
    const Point& before = stops[stops.size() - 2].point;
    const double stretch = (place - last[coordinate]) / (last[coordinate] - before[coordinate]);
    Point ahead = last;
    for (std::size_t j = 0; j < ahead.size(); ++j) {
      if (!search_.is_held(j)) ahead[j] += stretch * (last[j] - before[j]);
    }
    if (search_.evaluate(objective_, ahead.data()) < search_.evaluate(objective_, point.data())) {
      point = ahead;
    }
  }
  search_.hold(coordinate, true);
  search_.minimize(objective_, point.data());
  search_.hold(coordinate, false);
  stops.push_back({point, search_.evaluate(objective_, point.data())});
}

Valley::Finding Valley::sidestep(std::size_t coordinate) {
  Stop lowest = end_;
  Point farthest;
  bool is_level = true;
  for (const int side : {-1, 1}) {
    std::vector<Stop> stops{end_};
    for (const double units : {2, 6, 18, 54, 162}) {
      const double distance = units * search_.unit()[coordinate];
      if (coordinates_.is_transformed(coordinate) && distance > 8) break;
      go_on(stops, coordinate, end_.point[coordinate] + side * distance);
      is_level = is_level && std::abs(stops.back().value - end_.value) <= level_;
      if (stops.back().value < lowest.value) lowest = stops.back();
      if (stops.back().value > end_.value + 0.5) break;
    }
    farthest = stops.back().point;
  }
  if (is_level) return {Finding::level_ground, farthest};
  return lowest.value < end_.value - level_ ? Finding{Finding::lower_ground, lowest.point}
                                            : Finding();
}

Valley::Finding Valley::follow(Edge edge) {
  const std::size_t lead = edge.coordinate;
  std::vector<Stop> stops{end_};
  for (std::size_t j = 0; j < end_.point.size(); ++j) {
    if (!search_.is_held(j) && !coordinates_.is_share(j)) stops[0].point[j] = search_.origin()[j];
  }
  go_on(stops, lead, search_.origin()[lead]);
  stops.erase(stops.begin());

  for (int steps = 1; steps <= most_steps && std::isfinite(stops.back().value); ++steps) {
    const double before = stops.back().value;
    go_on(stops, lead, place_towards(edge, steps, search_, coordinates_));
    if (has_settled(stops)) {
      if (stops.back().value > before + level_) stops.pop_back();
      return limit_of(edge, stops);
    }
    const bool is_past_end = edge.side * (stops.back().point[lead] - end_.point[lead]) > 0;
    if (!is_past_end || !(stops.back().value > before + level_)) continue;
    const Stop& lowest = *std::ranges::min_element(stops, {}, &Stop::value);
    if (lowest.value < end_.value - level_) return {Finding::lower_ground, lowest.point};
    break;
  }
  return {};
}

/// The objective has come down to where the search ended, and has stopped falling: either by
/// nothing twice over, or by so little that the next change was noise.
bool Valley::has_settled(const std::vector<Stop>& stops) const {
  if (stops.size() < 5) return false;
  const auto last = stops.rbegin();
  const double fall = last[1].value - last[0].value;
  const double previous_fall = last[2].value - last[1].value;
  if (!(last[1].value <= end_.value + 10 * valley_noise && std::abs(previous_fall) < valley_noise))
    return false;
  return fall <= negligible(end_.value) && fall > -100 * valley_noise;
}

/// A coordinate runs off too if its moves do not shrink, and is pinned if its variance vanishes.
Valley::Finding Valley::limit_of(Edge edge, const std::vector<Stop>& stops) {
  const auto last = stops.rbegin();
  if (stops.front().value <= last->value + 10 * valley_noise)
    return {};  // It was level all the way.
  // After a start so poor that its units are tiny, a walk can settle without having gone anywhere.
  Point freed = last->point;
  search_.minimize(objective_, freed.data());
  if (search_.evaluate(objective_, freed.data()) < last->value - 100 * valley_noise)
    return {Finding::lower_ground, freed};
  Finding finding{Finding::limit, last->point, {edge}};
  const std::vector<double> at_first = variances_at(stops.front().point, edge.coordinate);
  // The last searches may have stopped beside a wall too steep to feel, and show no curvature.
  std::vector<double> least = at_first;
  for (auto stop = stops.begin() + 1; stop != stops.end(); ++stop) {
    std::ranges::transform(least, variances_at(stop->point, edge.coordinate), least.begin(),
                           [](double a, double b) { return std::fmin(a, b); });
  }
  for (std::size_t j = 0; j < least.size(); ++j) {
    if (j == edge.coordinate || search_.is_held(j)) continue;
    const double move = last[0].point[j] - last[2].point[j];
    const double earlier_move = last[1].point[j] - last[3].point[j];
    const double unit = coordinates_.is_transformed(j) ? 1 : search_.unit()[j];
    if (std::abs(move) > 0.1 * unit && move / earlier_move > 0.7) {
      finding.edges.push_back({j, move < 0 ? -1 : 1});
    } else if (least[j] < 1e-4 * at_first[j]) {
      finding.edges.push_back({j, 0});
    }
  }
  return finding;
}

std::vector<double> Valley::variances_at(const Point& point, std::size_t held) {
  const std::size_t n = point.size();
  Quadratic local(n);
  search_.hold(held, true);
  local.take(search_, objective_, point.data());
  search_.hold(held, false);
  std::vector<double> variances(n, not_a_number);
  if (!local.is_finite()) return variances;
  local.decompose(search_.unit());
  for (std::size_t j = 0; j < n; ++j) variances[j] = local.covariance[j * n + j];
  return variances;
}

}  // namespace thetahat::solve
