#include <fmt/core.h>

#include <random>

#include "input/experiment/reading.hpp"

namespace thetahat::testing {

using namespace experiment;

namespace {

using ::testing::ElementsAre;

Factor factor(const std::string& levels) {
  return read("grid.a = " + levels + the_rest).grid.at(0);
}
std::string grid_refused(const std::string& levels) {
  return refusal("grid.a = " + levels + the_rest);
}

TEST(Grid, KeepsFactorsAndLevelsInFileOrder) {
  const auto grid =
      read("[grid]\nn = [30, 1e6]\nb = [[1, 2], [0.5]]\ng = ['x + y', 'a']" + the_rest).grid;
  EXPECT_THAT(names_of(grid), ElementsAre("n", "b", "g"));
  EXPECT_THAT(grid[0].labels, ElementsAre("30", "1000000"));
  EXPECT_THAT(grid[1].labels, ElementsAre("[1, 2]", "[0.5]"));
  EXPECT_THAT(grid[2].labels, ElementsAre("x + y", "a"));
  EXPECT_EQ(grid[2].levels[0].kind, language::Expression::Kind::text);
}

TEST(Grid, SpacesARangeEvenly) {
  EXPECT_THAT(factor("{ from = 0.1, to = 0.9, count = 9 }").labels,
              ElementsAre("0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7", "0.8", "0.9"));
  EXPECT_THAT(factor("{ from = 0.1, to = -0.2, count = 4 }").labels,
              ElementsAre("0.1", "0", "-0.1", "-0.2"));
  EXPECT_EQ(factor("{ from = 0, to = 1, count = 4 }").levels[1].number, 1.0 / 3);
  EXPECT_EQ(factor("{ from = -1e308, to = 1e308, count = 3 }").levels[1].number, 0);
  EXPECT_THAT(factor("{ from = 2, to = 2, count = 1 }").labels, ElementsAre("2"));
}

TEST(Grid, GivesTheDecimalsThatWouldHaveBeenTyped) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 300; ++trial) {
    const int first = static_cast<int>(random() % 2000) - 1000;
    const int step = 1 + static_cast<int>(random() % 50);
    const int count = 2 + static_cast<int>(random() % 30);
    const auto decimals = random() % 10;
    const auto typed = [&](int i) { return fmt::format("{}e-{}", first + i * step, decimals); };
    const std::string range =
        fmt::format("{{ from = {}, to = {}, count = {} }}", typed(0), typed(count - 1), count);
    const Factor read = factor(range);
    for (int i = 0; i < count; ++i)
      ASSERT_EQ(read.levels.at(i).number, std::stod(typed(i))) << range;
  }
}

TEST(Grid, RefusesBadLevels) {
  EXPECT_THAT(grid_refused("[1, 2, 1.0]"), says("1:17", "'1' is given twice"));
  EXPECT_THAT(grid_refused("[]"), says("1:10", "empty"));
  EXPECT_THAT(grid_refused("3"), says("1:10", "list of levels"));
  EXPECT_THAT(grid_refused("[1, 'b']"), says("1:14", "must be a number"));
  EXPECT_THAT(grid_refused("[[1, nan]]"), says("1:15", "must be a number"));
  EXPECT_THAT(grid_refused("{ from = 1, count = 2 }"), says("1:10", "has no 'to'"));
  EXPECT_THAT(grid_refused("{ from = 1, to = 1, count = 2 }"), says("1:10", "twice"));
  EXPECT_THAT(grid_refused("{ from = 1, to = 2, count = 1 }"), says("1:38", "at least 2"));
}

TEST(Grid, CountsScenariosBeforeExpandingAnything) {
  EXPECT_THAT(grid_refused("{ from = 0, to = 1, count = 1e18 }"), says("1:6", "scenarios"));
  const std::string grid =
      "grid.a = { from = 0, to = 1, count = 1000 }\ngrid.b = { from = 0, to = 1, count = 100 }";
  EXPECT_EQ(refusal(grid + the_rest), "");
  EXPECT_THAT(
      refusal(grid + "\ndata = [{ name = 'a', rows = 1 }, { name = 'b', rows = 1 }]" + some_method),
      says("2:6", "200000 scenarios"));
}

}  // namespace
}  // namespace thetahat::testing
