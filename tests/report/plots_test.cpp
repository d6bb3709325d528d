#include <gmock/gmock.h>

#include <cmath>

#include "report/plots/marks.hpp"
#include "report/plots/svg.hpp"
#include "report/plots/text.hpp"

namespace thetahat::plots {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<std::string> labels(const Axis& axis, Span extent, double length = 240) {
  std::vector<std::string> all;
  for (const Tick& tick : Scale(axis, extent).ticks(length, 11.5, true)) all.push_back(tick.label);
  return all;
}

TEST(Ticks, AreRoundAndDistinctAtAnySize) {
  EXPECT_THAT(labels({}, {-0.21, 0.43}), ElementsAre("−0.2", "0", "0.2", "0.4"));
  EXPECT_THAT(labels({}, {0, 41'000}), ElementsAre("0", "10,000", "20,000", "30,000", "40,000"));
  EXPECT_THAT(labels({}, {1e-60, 3e-60}), ElementsAre("1e−60", "2e−60", "3e−60"));
  EXPECT_THAT(labels({}, {1.7e9, 1.7e9 + 2}),
              ElementsAre("1,700,000,000", "1,700,000,001", "1,700,000,002"));
  EXPECT_THAT(labels({.is_percent = true}, {0.92, 0.96}),
              ElementsAre("92%", "93%", "94%", "95%", "96%"));
  EXPECT_THAT(labels({.is_whole = true}, {0, 1}), ElementsAre("0", "1"));
  EXPECT_THAT(labels({.is_logarithmic = true}, {0.01, 10}), ElementsAre("0.01", "0.1", "1", "10"));
}

TEST(Ticks, GoAtAFactorsLevelsOnlyWhereTheyFit) {
  EXPECT_THAT(labels({.ticks = {10, 30, 98}}, {10, 98}), ElementsAre("10", "30", "98"));
  EXPECT_THAT(labels({.ticks = {10, 11, 98}}, {10, 98}),
              ElementsAre("20", "40", "60", "80", "100"));
}

TEST(Scales, DoNotMagnifyRoundingOrOverflow) {
  const Axis axis;
  EXPECT_NEAR(Scale(axis, {1, 1 + 1e-15}).position(1 + 1e-15), 0.5, 1e-9);
  EXPECT_EQ(Scale(axis, {-1e308, 1e308}).position(0), 0.5);
  EXPECT_FALSE(labels({}, {-1e308, 1e308}).empty());
}

class Marks : public ::testing::Test {
 protected:
  const Axis x{.limits = Span{0, 10}}, y{.is_logarithmic = true, .limits = Span{1, 100}};
  const Frame frame{Scale(x, {}), Scale(y, {}), 200, 100, false};
};

TEST_F(Marks, LieWhereTheAxesSayAndBreakAtNaN) {
  EXPECT_THAT(draw_mark({Mark::Shape::line, {}, {{0, 1}, {2.5, 10}, {5, NAN}, {10, 100}}}, frame),
              HasSubstr(R"(d="M0 100L50 50M200 0")"));
}

TEST_F(Marks, EndInAnArrowWhereTheyLeaveThePanel) {
  EXPECT_THAT(draw_mark({Mark::Shape::segments, {}, {{5, 10}}, {{INFINITY, 10}}}, frame),
              HasSubstr(R"(d="M100 50L200 50M200 50m-4-3 4 3-4 3")"));
}

TEST_F(Marks, KeepASpikeAmongManyPoints) {
  Mark line{Mark::Shape::line};
  for (int i = 0; i < 100'000; ++i) line.at.push_back({i / 1e4, i == 50'001 ? 100.0 : 10.0});
  const std::string svg = draw_mark(line, frame);
  EXPECT_LT(svg.size(), 5000);
  EXPECT_THAT(svg, HasSubstr("L100 0L"));
}

TEST(Text, IsEscapedAndMadeValid) {
  EXPECT_EQ(escaped("<a href='x'>\"&"), "&lt;a href=&#39;x&#39;&gt;&quot;&amp;");
  EXPECT_EQ(legible("θ\xff\xc0\xaf\xef\xbf\xbe\x1b"), "θ������\\x1b");
  const std::string cut = fitted("東京東京東京東京東京", 10, 60);
  EXPECT_EQ(cut, "東京東…東京");
}

TEST(Svg, HasOnlyNumbersForCoordinatesWhateverItIsGiven) {
  Chart chart{
      .panels = {{},
                 {.marks = {{Mark::Shape::dots, {}, {{NAN, INFINITY}}}, horizontal_rule(NAN)}}}};
  chart.panels[0].marks = {
      {Mark::Shape::band, {}, {{0, -INFINITY}, {1, 0}}, {{0, INFINITY}, {1, 1e308}}}};
  const std::string svg = draw(chart);
  EXPECT_THAT(svg, Not(HasSubstr("nan")));
  EXPECT_THAT(svg, Not(HasSubstr("inf")));
}

}  // namespace
}  // namespace thetahat::plots
