// The tables of one fit agree with one another, for every kind, variant and design.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "end_to_end/properties/analysis.hpp"

namespace thetahat::testing {
namespace {

constexpr double rounding_tolerance = 1e-9;

void for_each_line(const std::string& table,
                   const std::function<void(const Record&, const Results&)>& check) {
  std::size_t count = 0;
  for (const ModelKind& kind : model_kinds()) {
    for (const Design& design : designs_of(kind)) {
      SCOPED_TRACE(kind.name + " " + design.name);
      const Results& results = unchanged_results(kind, design);
      for (const auto& [label, line] : results) {
        if (line.table != table) continue;
        SCOPED_TRACE(label);
        check(line.cells, results);
        ++count;
      }
    }
  }
  EXPECT_GT(count, 0U);
}

TEST(Agreement, APValueIsSmallJustWhenTheIntervalLeavesOutTheNull) {
  for_each_line("estimates", [](const Record& line, const Results& /*all*/) {
    if (line.at("p_value").empty()) return;
    EXPECT_EQ(line.number("p_value") <= 1 - analysis_level + rounding_tolerance,
              line.number("lower") > 0 || line.number("upper") < 0);
  });
}

TEST(Agreement, TheCovarianceIsSymmetricWithTheSquaredErrorsOnItsDiagonal) {
  for_each_line("covariance", [](const Record& line, const Results& all) {
    if (line.at("covariance").empty()) return;
    const std::string &method = line.at("method"), &first = line.at("first"),
                      &second = line.at("second");
    const auto se = [&](const std::string& name) {
      return all.at(fmt::format("estimates {} {}", method, name)).cells.number("se");
    };
    const double scale = se(first) * se(second);
    const double mirrored = all.at(fmt::format("covariance {} {} {}", method, second, first))
                                .cells.number("covariance");
    EXPECT_NEAR(line.number("covariance"), first == second ? scale : mirrored,
                rounding_tolerance * scale);
  });
}

TEST(Agreement, APredictedMeanLiesInItsInterval) {
  for_each_line("predictions", [](const Record& line, const Results& /*all*/) {
    if (line.at("mean_lower").empty()) return;
    const double mean = line.number(line.at("probability").empty() ? "estimate" : "probability");
    EXPECT_LT(line.number("mean_lower"), mean);
    EXPECT_GT(line.number("mean_upper"), mean);
  });
}

}  // namespace
}  // namespace thetahat::testing
