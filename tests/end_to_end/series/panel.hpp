// A made-up panel of 12 series of 8 rows, period by period, with two gaps in each of x and y. The
// figures that it is checked against are from R 4.2.2.
#pragma once

#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {

/// More keys of the data may follow.
inline const std::string panel =
    "[data]\nfile = '" SOURCE_DIR "/tests/end_to_end/series/panel.csv'\n";
inline const std::string lake = "[data]\nfile = '" SOURCE_DIR "/configs/data/lake_huron.csv'\n";

/// A method with normal errors, and the parameters a, b and s unless it is given others.
inline std::string normal_model(const std::string& mean,
                                const std::string& parameters = "['a', 'b', 's']") {
  return method("m", "model = 'y ~ normal(" + mean + ", s)'\nparameters = " + parameters);
}

}  // namespace thetahat::testing
