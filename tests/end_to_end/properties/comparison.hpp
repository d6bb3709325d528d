// Whether two analyses have the same results.
#pragma once

#include <set>
#include <string>

#include "end_to_end/properties/analysis.hpp"

namespace thetahat::testing {

struct Comparison {
  /// Of these methods, the errors, ends and p-values need agree only within Monte Carlo error.
  std::set<std::string> resampled_anew{};
  /// Methods and columns that are rightly different.
  std::set<std::string> left_out{};

  /// A sentence for each line that only one has, and for each number that differs. Every column
  /// counts, but for labels and the work of the search.
  Strings differences(const Results& wanted, const Results& found) const;
};

}  // namespace thetahat::testing
