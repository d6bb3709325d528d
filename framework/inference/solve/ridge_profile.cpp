#include "inference/solve/ridge_profile.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/solve/quadratic_model.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {
namespace {

/// By Wynn's epsilon algorithm (1956). NaN unless the falls shrink geometrically.
double limit_of_falling(std::vector<double> values) {
  for (std::size_t k = 2; k < values.size(); ++k) {
    const double fall = values[k - 1] - values[k];
    if (!(fall > 0 && fall < tolerance::ridge::fall_ratio * (values[k - 2] - values[k - 1])))
      return not_a_number;
  }
  // The table's even columns are ever better estimates. Rounding may spoil the later ones.
  const double last = values.back();
  double limit = not_a_number;
  std::vector<double> before(values.size());
  for (int column = 1; values.size() > 1; ++column) {
    std::vector<double> next(values.size() - 1);
    for (std::size_t k = 0; k < next.size(); ++k)
      next[k] = before[k + 1] + 1 / (values[k + 1] - values[k]);
    before = std::exchange(values, std::move(next));
    if (column == 2 || (column % 2 == 0 && std::abs(values.back() - limit) < (last - limit) / 2))
      limit = values.back();
  }
  return limit;
}

}  // namespace

double place_towards(ActiveBound bound, int steps, const Search& search) {
  const std::size_t j = bound.coordinate;
  const double distance =
      search.transform().is_transformed(j)
          ? tolerance::ridge::log_step * steps
          : search.units()[j] * (std::pow(tolerance::ridge::step_factor, steps) - 1);
  return (search.transform().is_of_simplex(j) ? 0 : search.origin()[j]) + bound.side * distance;
}

RidgeProfile::RidgeProfile(const Iterate& end)
    : search_(end.search),
      objective_(end.objective),
      end_{end.copy(), end.value()},
      same_height_(tolerance::same_height(end_.value)) {}

/// The search starts from the last stop or, if that is better, on the line through the last two.
void RidgeProfile::add_stop(std::vector<Stop>& stops, std::size_t coordinate, double place) {
  std::vector<double> point = stops.back().point;
  point[coordinate] = place;
  if (stops.size() > 1) {
    const std::vector<double>& last = stops.back().point;
    const std::vector<double>& before = stops[stops.size() - 2].point;
    const double stretch = (place - last[coordinate]) / (last[coordinate] - before[coordinate]);
    std::vector<double> ahead = last;
    for (std::size_t j = 0; j < ahead.size(); ++j) {
      if (!search_.is_fixed(j)) ahead[j] += stretch * (last[j] - before[j]);
    }
    const double value_ahead = search_.evaluate(objective_, ahead.data());
    if (value_ahead < search_.evaluate(objective_, point.data())) point = ahead;
  }
  search_.fix(coordinate);
  search_.minimize(objective_, point.data());
  search_.release(coordinate);
  stops.push_back({point, search_.evaluate(objective_, point.data())});
}

RidgeFinding RidgeProfile::sidestep(std::size_t coordinate) {
  Stop lowest = end_;
  std::vector<double> farthest;
  bool is_level = true;
  for (const int side : {-1, 1}) {
    std::vector<Stop> stops{end_};
    for (const double units : tolerance::ridge::sidesteps) {
      const double distance = units * search_.units()[coordinate];
      if (search_.transform().is_transformed(coordinate) &&
          distance > tolerance::ridge::longest_log_sidestep)
        break;
      add_stop(stops, coordinate, end_.point[coordinate] + side * distance);
      is_level = is_level && std::abs(stops.back().value - end_.value) <= same_height_;
      if (stops.back().value < lowest.value) lowest = stops.back();
      if (stops.back().value > end_.value + tolerance::ridge::sidestep_rise) break;
    }
    farthest = stops.back().point;
  }
  if (is_level) return {RidgeFinding::equal_point, farthest};
  if (lowest.value < end_.value - same_height_) return {RidgeFinding::better_point, lowest.point};
  return {};
}

RidgeProfile::Stop RidgeProfile::first_stop(std::size_t lead) {
  std::vector<Stop> stops{end_};
  for (std::size_t j = 0; j < end_.point.size(); ++j) {
    if (!search_.is_fixed(j) && !search_.transform().is_of_simplex(j))
      stops[0].point[j] = search_.origin()[j];
  }
  add_stop(stops, lead, search_.origin()[lead]);
  return stops.back();
}

/// The stops end where their searches no longer converge, or where little is left to gain.
std::vector<RidgeProfile::Stop> RidgeProfile::fine_stops(ActiveBound bound) {
  namespace limits = tolerance::ridge;
  const std::size_t lead = bound.coordinate;
  std::vector<Stop> stops{first_stop(lead)};
  QuadraticModel local(end_.point.size());
  for (int steps = 1; steps <= limits::most_fine_steps; ++steps) {
    const double before = stops.back().value;
    add_stop(stops, lead, search_.origin()[lead] + bound.side * limits::fine_step * steps);
    search_.fix(lead);
    local.expand(search_, objective_, stops.back().point.data());
    search_.release(lead);
    if (!local.is_finite() || !(local.independence > 0) ||
        !(local.decrement <= tolerance::converged_decrement)) {
      stops.pop_back();
      break;
    }
    const double value = stops.back().value -= local.decrement / 2;
    if (steps >= limits::fewest_fine_steps && before - value < limits::fine_fall) break;
  }
  return stops;
}

RidgeFinding RidgeProfile::extrapolate(ActiveBound bound) {
  namespace limits = tolerance::ridge;
  const std::vector<Stop> stops = fine_stops(bound);
  if (stops.size() < limits::extrapolated_stops) return {};
  std::vector<double> values;
  for (const Stop& stop : std::span(stops).last(limits::extrapolated_stops))
    values.push_back(stop.value);
  const double limit = limit_of_falling(std::move(values));
  if (!(limit <= end_.value + same_height_)) return {};

  const auto last = stops.rbegin();
  RidgeFinding finding{RidgeFinding::limit, last->point, {bound}, last->value - limit};
  for (std::size_t j = 0; j < last->point.size(); ++j) {
    if (j == bound.coordinate || search_.is_fixed(j)) continue;
    const double move = last[0].point[j] - last[2].point[j];
    const double earlier_move = last[2].point[j] - last[4].point[j];
    const double unit = search_.transform().is_transformed(j) ? 1 : search_.units()[j];
    if (std::abs(move) > limits::running_move * unit && move / earlier_move > limits::fall_ratio)
      finding.bounds.push_back({j, move < 0 ? -1 : 1});
  }
  return finding;
}

RidgeFinding RidgeProfile::follow(ActiveBound bound) {
  const std::size_t lead = bound.coordinate;
  std::vector<Stop> stops{first_stop(lead)};
  for (int steps = 1; steps <= tolerance::ridge::most_steps && std::isfinite(stops.back().value);
       ++steps) {
    const double before = stops.back().value;
    add_stop(stops, lead, place_towards(bound, steps, search_));
    const bool has_risen = stops.back().value > before + same_height_;
    if (has_settled(stops)) {
      if (has_risen) stops.pop_back();
      return limit_of(bound, stops);
    }
    const bool is_past_end = bound.side * (stops.back().point[lead] - end_.point[lead]) > 0;
    if (!is_past_end || !has_risen) continue;
    const Stop& lowest = *std::ranges::min_element(stops, {}, &Stop::value);
    if (lowest.value < end_.value - same_height_) return {RidgeFinding::better_point, lowest.point};
    break;
  }
  return {};
}

/// Whether the objective has come down to where the search ended, and has stopped falling: either
/// by nothing twice over, or by so little that the next change was noise.
bool RidgeProfile::has_settled(const std::vector<Stop>& stops) const {
  namespace limits = tolerance::ridge;
  if (stops.size() < limits::fewest_steps) return false;
  const auto last = stops.rbegin();
  const double fall = last[1].value - last[0].value;
  const double previous_fall = last[2].value - last[1].value;
  return last[1].value <= end_.value + limits::clear_of_noise &&
         std::abs(previous_fall) < limits::noise && fall <= tolerance::negligible(end_.value) &&
         fall > -limits::far_clear_of_noise;
}

/// A coordinate runs off too if its moves do not shrink, and is pinned if its variance vanishes.
RidgeFinding RidgeProfile::limit_of(ActiveBound bound, const std::vector<Stop>& stops) {
  namespace limits = tolerance::ridge;
  const auto last = stops.rbegin();
  const bool was_level_all_the_way = stops.front().value <= last->value + limits::clear_of_noise;
  if (was_level_all_the_way) return {};
  // After a start so poor that its units are tiny, a profile can settle without having moved.
  std::vector<double> freed = last->point;
  search_.minimize(objective_, freed.data());
  if (search_.evaluate(objective_, freed.data()) < last->value - limits::far_clear_of_noise)
    return {RidgeFinding::better_point, freed};

  RidgeFinding finding{RidgeFinding::limit, last->point, {bound}};
  const std::vector<double> at_first = variances_at(stops.front().point, bound.coordinate);
  // The last searches may have stopped just clear of the support's end, and show no curvature.
  std::vector<double> least = at_first;
  for (auto stop = stops.begin() + 1; stop != stops.end(); ++stop) {
    std::ranges::transform(least, variances_at(stop->point, bound.coordinate), least.begin(),
                           [](double a, double b) { return std::fmin(a, b); });
  }
  for (std::size_t j = 0; j < least.size(); ++j) {
    if (j == bound.coordinate || search_.is_fixed(j)) continue;
    const double move = last[0].point[j] - last[2].point[j];
    const double earlier_move = last[1].point[j] - last[3].point[j];
    const double unit = search_.transform().is_transformed(j) ? 1 : search_.units()[j];
    if (std::abs(move) > limits::running_move * unit &&
        move / earlier_move > limits::running_ratio) {
      finding.bounds.push_back({j, move < 0 ? -1 : 1});
    } else if (least[j] < limits::pinned_variance * at_first[j]) {
      finding.bounds.push_back({j, 0});
    }
  }
  return finding;
}

std::vector<double> RidgeProfile::variances_at(const std::vector<double>& point,
                                               std::size_t fixed) {
  const std::size_t n = point.size();
  QuadraticModel local(n);
  search_.fix(fixed);
  local.expand(search_, objective_, point.data());
  search_.release(fixed);
  std::vector<double> variances(n, not_a_number);
  if (!local.is_finite()) return variances;
  local.decompose(search_.units());
  for (std::size_t j = 0; j < n; ++j) variances[j] = local.covariance[j * n + j];
  return variances;
}

}  // namespace thetahat::solve
