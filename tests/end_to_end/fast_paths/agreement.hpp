// Comparisons of a fast path's tables with the general path's.
#pragma once

#include <gtest/gtest.h>

#include "support/program.hpp"

namespace thetahat::testing {

inline void expect_alike(const std::vector<Record>& ours, const std::vector<Record>& theirs,
                         const Strings& columns, double tolerance) {
  ASSERT_EQ(ours.size(), theirs.size());
  ASSERT_FALSE(ours.empty());
  for (std::size_t i = 0; i < ours.size(); ++i) {
    for (const std::string& column : columns) {
      if (ours[i].at(column) == theirs[i].at(column)) continue;
      const double wanted = theirs[i].number(column);
      ASSERT_NEAR(ours[i].number(column), wanted, tolerance * (1 + std::abs(wanted)))
          << column << " of line " << i << ": " << ours[i].at(column) << " for "
          << theirs[i].at(column);
    }
  }
}

inline void expect_general_result(const std::string& toml) {
  SCOPED_TRACE(toml);
  const Trial fast(toml), general(toml, {}, {}, {"THETAHAT_GENERAL_PATHS=1"});
  ASSERT_EQ(fast.outcome.status, 0) << fast.outcome.err;
  expect_alike(fast.all("estimates"), general.all("estimates"),
               {"estimate", "se", "lower", "upper", "status"}, 1e-6);
  expect_alike(fast.all("fits"), general.all("fits"), {"log_likelihood"}, 1e-9);
}

}  // namespace thetahat::testing
