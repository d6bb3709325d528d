// What is predicted of one row, or of one outcome of it: a line of predictions.csv.
#pragma once

#include "base/numerics/special.hpp"

namespace thetahat::predict {

/// NaN stands for none.
struct Line {
  double row;
  double outcome = not_a_number, probability = not_a_number;  ///< the outcome's place
  double estimate = not_a_number, sd = not_a_number, lower = not_a_number, upper = not_a_number;
  double se = not_a_number, mean_lower = not_a_number, mean_upper = not_a_number;
};

}  // namespace thetahat::predict
