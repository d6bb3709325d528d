#include "study/measures/level_search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/numerics/special.hpp"

namespace thetahat::measures {
namespace {

constexpr double interval_z = 1.96;
/// A level is clearly past the target at so many Monte Carlo errors.
constexpr double clear_errors = 3;
/// A step beyond the levels tried at most multiplies the level by this.
constexpr double most_growth = 4;
/// A step between two levels leaves at least this part of their gap on each side.
constexpr double least_part = 1.0 / 16;
/// A point that is y from the target may be off the local line by this times y^2.
constexpr double curvature = 0.1;

}  // namespace

double LevelSearch::x_of(double value) const {
  return goal_.from <= 0 ? value : goal_.rises ? std::sqrt(value) : std::log(value);
}

double LevelSearch::level_at(double x) const {
  const double value = goal_.from <= 0 ? x : goal_.rises ? x * std::abs(x) : std::exp(x);
  return (value - goal_.from) / goal_.step;
}

std::vector<LevelSearch::Point> LevelSearch::points() const {
  constexpr double barely = 1e-300;
  std::vector<Point> all;
  for (const auto& [level, tried] : tried_) {
    const auto [value, mcse, replications] = tried.figure;
    Point point{level, x_of(goal_.value_at(level)), std::log(goal_.target / value), mcse / value};
    if (goal_.rises) {
      const auto n = static_cast<double>(replications);
      const double p = std::min(std::max(value, 0.5 / n), 1 - 0.5 / n),
                   z = numerics::normal_quantile(p);
      point.y = z - numerics::normal_quantile(goal_.target);
      point.error = std::sqrt(2 * std::numbers::pi * p * (1 - p) / n) * std::exp(z * z / 2);
    }
    const bool reaches = goal_.rises ? value >= goal_.target : value <= goal_.target;
    point.y = reaches               ? std::fmax(point.y, 0)
              : std::isnan(point.y) ? -infinity
                                    : std::min(point.y, -barely);
    if (!(point.error >= 0)) point.error = 0;
    all.push_back(point);
  }
  return all;
}

/// Where the line through two points reaches `y`, beyond the last.
std::size_t LevelSearch::further(const Point& first, const Point& last, double y) const {
  const auto from = static_cast<double>(last.level);
  const double size = std::max({std::abs(goal_.value_at(last.level)) / goal_.step, from, 1.0});
  const double most = from + (most_growth - 1) * size,
               slope = (last.y - first.y) / (last.x - first.x);
  const double aim = slope > 0 && slope < infinity ? level_at(last.x + (y - last.y) / slope) : most;
  return static_cast<std::size_t>(
      std::min(std::ceil(std::clamp(aim, from + least_part * size, most)),
               static_cast<double>(goal_.levels - 1)));
}

std::optional<std::size_t> LevelSearch::next() const {
  const std::vector<Point> all = points();
  const auto above = std::ranges::find_if(all, [](const Point& point) { return point.y >= 0; });
  if (above != all.begin() && above != all.end() && above->level > above[-1].level + 1) {
    const Point &low = above[-1], &high = *above;
    const auto gap = static_cast<double>(high.level - low.level);
    const double share = std::isfinite(high.y - low.y) ? low.y / (low.y - high.y) : 0.5;
    const double aim = level_at(low.x + share * (high.x - low.x)) - static_cast<double>(low.level);
    const auto step = static_cast<std::size_t>(
        std::ceil(std::clamp(aim, least_part * gap, (1 - least_part) * gap)));
    return std::min(low.level + step, high.level - 1);
  }
  // The interval needs a level that is clearly past the target.
  const auto is_clear = [](const Point& point) { return point.y >= clear_errors * point.error; };
  if (all.back().level + 1 == goal_.levels || std::ranges::any_of(all, is_clear))
    return std::nullopt;
  return further(all.front(), all.back(), (clear_errors + 1) * all.back().error);
}

std::optional<Solution> LevelSearch::solution() const {
  const std::vector<Point> all = points();
  const auto above = std::ranges::find_if(all, [](const Point& point) { return point.y >= 0; });
  if (above == all.end() || above->level != (above == all.begin() ? 0 : above[-1].level + 1))
    return std::nullopt;
  Solution solution{above->level};
  for (const Point& point : all) {
    if (point.level < solution.level && point.y <= -interval_z * point.error)
      solution.lower = point.level + 1;
    if (point.level >= solution.level && !solution.upper && point.y >= interval_z * point.error)
      solution.upper = point.level;
  }
  if (solution.lower != solution.upper) set_interval(all, solution);
  return solution;
}

/// Fieller's (1954) interval for where a weighted line meets the target. The ends stay as they are,
/// at the levels that are clearly short of it and past it, unless the line clearly rises.
void LevelSearch::set_interval(const std::vector<Point>& points, Solution& solution) const {
  const double origin = x_of(goal_.value_at(solution.level));
  double total = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
  for (const Point& point : points) {
    const double weight =
                     1 / (std::pow(point.error, 2) + std::pow(curvature * point.y * point.y, 2)),
                 x = point.x - origin;
    if (!std::isnormal(weight)) continue;
    total += weight;
    sum_x += weight * x;
    sum_y += weight * point.y;
    sum_xx += weight * x * x;
    sum_xy += weight * x * point.y;
  }
  const double centre = sum_x / total, height = sum_y / total, spread = sum_xx - centre * sum_x;
  const double slope = (sum_xy - centre * sum_y) / spread, z2 = interval_z * interval_z;
  const double sure = slope * slope - z2 / spread;
  if (!(slope > 0 && sure > 0)) return;
  const double half = std::sqrt(z2 * (height * height / spread + sure / total));
  const auto end = [&](double side) {
    return std::ceil(level_at(origin + centre + (side * half - height * slope) / sure));
  };
  const auto found = static_cast<double>(solution.level);
  solution.lower = static_cast<std::size_t>(std::clamp(end(-1), 0.0, found));
  solution.upper = end(1) < static_cast<double>(goal_.levels)
                       ? std::optional(static_cast<std::size_t>(std::max(end(1), found)))
                       : std::nullopt;
}

bool LevelSearches::takes(const store::Goal& goal, const store::Cell& cell) {
  return goal.levels > 0 && !cell.is_hidden &&
         std::ranges::count(cell.estimands, goal.estimand, &store::EstimandEntry::name) > 0;
}

void LevelSearches::add(const store::Catalogue& catalogue, std::size_t scenario, std::size_t method,
                        const Performance& performance) {
  const store::Goal& goal = catalogue.goal;
  const store::ScenarioEntry& entry = catalogue.scenarios[scenario];
  const std::vector<store::EstimandEntry>& estimands = entry.cells[method].estimands;
  if (!takes(goal, entry.cells[method])) return;
  const std::size_t place =
      std::ranges::find(estimands, goal.estimand, &store::EstimandEntry::name) - estimands.begin();
  const Figure* const figure = performance.estimands[place].find(goal.measure);
  // A method that has fits, but not this measure, has nothing to solve.
  if (figure == nullptr && performance.usable_fits > 0 && !contains({entry.setting, method}))
    return;
  try_emplace({entry.setting, method}, goal)
      .first->second.add(entry.level,
                         {scenario, figure != nullptr ? *figure : Figure{NAN, NAN, 0}});
}

std::size_t factors_apart(const store::Catalogue& catalogue, const LevelSearch& one,
                          const LevelSearch& other) {
  const store::ScenarioEntry& a = catalogue.scenarios[one.tried().begin()->second.scenario];
  const store::ScenarioEntry& b = catalogue.scenarios[other.tried().begin()->second.scenario];
  std::size_t count = a.source != b.source ? 1 : 0;
  for (std::size_t k = 0; k < a.levels.size(); ++k)
    count += k != catalogue.goal.factor && a.levels[k] != b.levels[k] ? 1 : 0;
  return count;
}

}  // namespace thetahat::measures
