// `[solve]`: the least level of a factor at which one method's measure reaches its target.
//
// The search works on scales where the measure is about linear: the probit of a proportion against
// the root of the level, or the logarithms of an error and of the level. Its next level follows
// from the figures so far, so a run that is resumed, or has other jobs, tries the same ones.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "study/measures/performance.hpp"

namespace thetahat::measures {

/// Levels, by their places from 0. The ends are those of a 95% Monte Carlo interval.
struct Solution {
  std::size_t level = 0, lower = 0;
  std::optional<std::size_t> upper;  ///< none if it lies beyond the last level
};

class LevelSearch {
 public:
  struct Tried {
    std::size_t scenario;
    Figure figure;
  };

  explicit LevelSearch(store::Goal goal) : goal_(std::move(goal)) {}

  void add(std::size_t level, const Tried& tried) { tried_[level] = tried; }
  const std::map<std::size_t, Tried>& tried() const { return tried_; }

  // The first level must have been added.

  /// None once the search has ended.
  std::optional<std::size_t> next() const;
  /// The least level tried that reaches the target, once the one below it is known not to.
  std::optional<Solution> solution() const;

 private:
  /// `y` is how far the measure is past the target.
  struct Point {
    std::size_t level;
    double x, y, error;
  };

  std::vector<Point> points() const;
  double x_of(double value) const;
  double level_at(double x) const;
  std::size_t further(const Point& first, const Point& last, double y) const;
  void set_interval(const std::vector<Point>& points, Solution& solution) const;

  store::Goal goal_;
  std::map<std::size_t, Tried> tried_;
};

/// By setting and method.
class LevelSearches : public std::map<std::pair<std::size_t, std::size_t>, LevelSearch> {
 public:
  /// Whether the cell has the estimand that is solved for.
  static bool takes(const store::Goal& goal, const store::Cell& cell);
  /// It passes over the cells that it does not take.
  void add(const store::Catalogue& catalogue, std::size_t scenario, std::size_t method,
           const Performance& performance);
};

/// In how many of the other factors the settings of two searches differ. The data source counts.
std::size_t factors_apart(const store::Catalogue& catalogue, const LevelSearch& one,
                          const LevelSearch& other);

}  // namespace thetahat::measures
