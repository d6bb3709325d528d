// How far one continuous outcome is from its fitted distribution.
#pragma once

#include <cstddef>

#include "inference/fit/fit.hpp"

namespace thetahat::fit {

struct GoodnessOfFit {
  double kolmogorov_smirnov = not_a_number;
  double anderson_darling = not_a_number;
};

/// Of the rows' values of the fitted distribution function, which are uniform if the model is
/// right. None unless the fit has an optimum and its method has `tails`. Each call compiles a tape.
GoodnessOfFit goodness_of_fit(const Fit& fit);

}  // namespace thetahat::fit
