// Order statistics and ranks of a long series, from one pass and little memory (Munro and Paterson
// 1980). Only the values within a window are kept, and the window narrows as the series shows where
// the answer will lie.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace thetahat::measures {

class Window {
 public:
  /// No value may be NaN.
  void add(std::span<const double> values);
  /// To its part from `lower` to `upper`.
  void narrow(double lower, double upper);

  std::uint64_t count() const { return count_; }
  /// How many values it holds in memory. Those on its ends are only counted.
  std::size_t size() const { return inside_.size(); }

  // Each gives nothing if the answer lies outside the window.

  /// The value that has `rank` others before it.
  std::optional<double> value_at(std::uint64_t rank) const;
  std::optional<std::uint64_t> count_below(double x, bool includes_equal) const;

 private:
  void place(double value, std::uint64_t copies);

  double lower_ = -std::numeric_limits<double>::infinity(),
         upper_ = std::numeric_limits<double>::infinity();
  std::uint64_t count_ = 0, below_ = 0, on_lower_ = 0, on_upper_ = 0;
  mutable std::vector<double> inside_;  ///< in no order
};

}  // namespace thetahat::measures
