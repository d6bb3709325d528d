// The two measures that no running sum gives: the median of the errors, and how many intervals hold
// the mean of the estimates. One pass nearly always settles them; if not, the caller makes another.
#pragma once

#include <optional>
#include <span>

#include "study/measures/moments.hpp"
#include "study/measures/window.hpp"

namespace thetahat::measures {

class MedianTally {
 public:
  /// About the most numbers that a first pass keeps of so many values.
  static double memory_for(std::uint64_t count);

  void add(std::span<const double> values);
  /// With the error of McKean and Schrader (1984), from the order statistics that make a 95%
  /// interval. Nothing if the values must be added again, after `restart`.
  std::optional<Figure> median() const;
  void restart() { *this = MedianTally(8 * reach_); }

  MedianTally() = default;

 private:
  explicit MedianTally(double reach) : reach_(reach) {}

  double reach_ = 1;  ///< how much wider than usual the window is
  Window window_;
};

class HoldingTally {
 public:
  /// The ends of some intervals, with the mean that they are to hold as far as it is known.
  void add(std::span<const double> lower, std::span<const double> upper, const Figure& mean_so_far);
  /// How many hold `mean`. Nothing if they must be added again, after `restart`.
  std::optional<std::uint64_t> holding(double mean) const;
  void restart(double mean);

 private:
  Window lower_, upper_;
};

}  // namespace thetahat::measures
