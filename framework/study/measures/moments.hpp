#pragma once

#include <cstdint>
#include <span>

namespace thetahat::measures {

/// A mean over replications, or a function of such means, with its Monte Carlo standard error.
/// NaN stands for none.
struct Figure {
  double value;
  double mcse;
  std::uint64_t replications;
};

/// hits / trials, with the binomial standard error.
Figure proportion(std::uint64_t hits, std::uint64_t trials);

/// The mean and central moments of a series that arrives in chunks. The bits depend on the values
/// and on where the chunks are cut, and on nothing else.
///
/// Sums are kept in units of a power of two near the largest value, which costs no accuracy and
/// keeps fourth powers in range. An infinite value makes the mean infinite (none if there are both
/// signs), and leaves no variance and no errors.
class Moments {
 public:
  /// No value may be NaN.
  static Moments of(std::span<const double> values);

  /// Appends another chunk.
  void merge(Moments other);

  std::uint64_t count() const { return count_; }

  Figure mean() const;
  /// With the divisor R - 1.
  Figure variance() const;
  Figure standard_deviation() const;

 private:
  friend class MeanSquare;

  void change_unit(int exponent);
  /// In the sums' units.
  Figure scaled_mean() const;
  Figure scaled_variance() const;

  std::uint64_t count_ = 0;
  int exponent_ = 0;  ///< the unit is 2^exponent
  double mean_ = 0;
  double m2_ = 0;  ///< the sum of squared deviations from the mean; likewise cubes, fourth powers
  double m3_ = 0;
  double m4_ = 0;
};

/// The mean of a series' squares. `root_mean` is right even where the squares are out of range.
class MeanSquare {
 public:
  /// Appends a chunk without NaN, and overwrites `values`.
  void add(std::span<double> values);

  std::uint64_t count() const { return squares_.count(); }

  Figure mean() const { return squares_.mean(); }
  Figure root_mean() const;
  /// The largest square, as a fraction of the sum of squares.
  double largest_fraction() const;

 private:
  Moments squares_;
  double largest_ = 0;  ///< the largest absolute value
};

}  // namespace thetahat::measures
