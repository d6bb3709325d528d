// A way of making starts for a search. None depends on the data's units, the seed or the clock.
#pragma once
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "base/numerics/random.hpp"
#include "inference/solve/tolerances.hpp"

namespace thetahat::solve {

/// With this many rows for each parameter, a few rows cannot make an optimum by chance.
inline constexpr double ample_rows = 50;

struct Start {
  std::vector<double> parameters;
  /// Parameters that stay where they are until the others have adapted to them.
  std::vector<std::uint32_t> kept_at_first;
  std::vector<std::uint32_t> pinned;  ///< those that stay for good
  double smoothing = tolerance::kink::first_widths[0];
  /// If the parameters are too extreme to take units from: some that are not.
  std::vector<double> origin;
  bool wins_ties = false;
  bool is_beside_best = false;  ///< its optimum would be a ripple on the best one, and no rival
};

/// What is known of one data set's search so far.
struct Progress {
  std::span<const double> first;  ///< the parameters at which the first search started
  std::span<const double> best;   ///< those of the best optimum, or else `first`
  /// For each parameter, about the standard error that a single row would give it.
  std::span<const double> row_errors;
  double rows = 0;
};

class StartSource {
 public:
  virtual ~StartSource() = default;

  /// The rounds that every search takes from this source. A round gives one start.
  virtual std::size_t fewest_rounds(double rows) const = 0;
  /// How many candidates a round has, of which the objective chooses one.
  virtual std::size_t begin_round(std::size_t round, const Progress& progress) = 0;
  /// Sets `start.parameters`, and any other field that is not to have its default. False if there
  /// is no such candidate.
  virtual bool propose(std::size_t candidate, const Progress& progress, Start& start) = 0;
  /// May try to improve the candidate that was chosen, before the search. False if it does not.
  virtual bool refine(Start& /*start*/) { return false; }
};

/// The same numbers for every data set.
class Uniforms {
 public:
  void begin_round(std::size_t round) {
    round_ = static_cast<std::uint32_t>(round);
    count_ = 0;
  }
  double next() { return numerics::uniform_at({}, 1, count_++, round_); }
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(next() * static_cast<double>(count));
  }

 private:
  std::uint32_t round_ = 0, count_ = 0;
};

/// From `low` to `high` on a log scale, as u goes from 0 to 1.
inline double log_uniform(double u, double low, double high) {
  return low * std::pow(high / low, u);
}

}  // namespace thetahat::solve
