#pragma once

#include <thetahat/abi.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "inference/intervals/delta_method.hpp"

namespace thetahat::fit {

/// The buffers in which an estimator gives the estimands that it has declared.
class PlainValues {
 public:
  explicit PlainValues(std::size_t count) : count_(count), numbers_(4 * count) {}

  /// Empties them, for a new fit.
  void lend(th_result& result) {
    std::ranges::fill(numbers_, not_a_number);
    result.estimates = numbers_.data();
    result.errors = result.estimates + count_;
    result.lower_ends = result.errors + count_;
    result.upper_ends = result.lower_ends + count_;
  }

  /// Without ends of its own, its interval is estimate +- z se.
  intervals::Estimate estimate(std::size_t i, double z) const {
    intervals::Estimate estimate{numbers_[i], numbers_[count_ + i], numbers_[2 * count_ + i],
                                 numbers_[3 * count_ + i]};
    if (std::isnan(estimate.lower) && std::isnan(estimate.upper)) set_interval(estimate, {}, z);
    return estimate;
  }

 private:
  std::size_t count_;
  std::vector<double> numbers_;
};

}  // namespace thetahat::fit
