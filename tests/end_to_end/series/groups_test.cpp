// Aggregates by group, against R's ave on the complete rows.
#include "end_to_end/series/panel.hpp"

namespace thetahat::testing {
namespace {

const std::string figures = method("m", R"toml(estimator = 'statistic'
model = 'ybar[id] = mean(y)'
derive.within = 'sum((y - ybar[id])^2)'
derive.medians = 'sum(x*median(y, by = st))'
derive.ranks = 'sum(x*rank(k, by = id))'
derive.spearman = 'cor(rank(x), rank(y))'
derive.spread = 'mean(sd(y, by = [st, id - 2*floor(id/2)]))'
derive.least = 'sum(x*min(y, by = id))')toml");

TEST(Groups, GiveEachRowItsGroupsValue) {
  const Trial trial(panel + figures + "derive.sums = 'sum(x*cumsum(y, by = id))'");
  for (const auto& [name, wanted] : std::map<std::string, double>{{"within", 189.6297589286},
                                                                  {"medians", -5.0531},
                                                                  {"ranks", -20.195},
                                                                  {"sums", -11.6262},
                                                                  {"spearman", 0.6797167014},
                                                                  {"spread", 1.7487969542},
                                                                  {"least", 29.2513}})
    EXPECT_RELATIVE(figure(trial, name, "estimate"), wanted, 1e-9) << name;
}

TEST(Groups, TakeCountsAsRowsWrittenOut) {
  std::istringstream lines(contents(SOURCE_DIR "/tests/end_to_end/series/panel.csv"));
  std::string written_out;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t end = line.rfind(','), start = line.rfind(',', end - 1) + 1;
    for (int copy = written_out.empty() ? 1 : std::stoi(line.substr(start)); copy > 0; --copy)
      written_out += line + "\n";
  }
  const Trial counted(panel + "weights = 'k'" + figures);
  const Trial plain("[data]\nfile = 'all.csv'\n" + figures, {{"all.csv", written_out}});
  ASSERT_EQ(plain.all("estimates").size(), 6U);
  for (const Record& line : plain.all("estimates"))
    EXPECT_RELATIVE(figure(counted, line.at("estimand"), "estimate"), line.number("estimate"),
                    1e-12);
}

TEST(Groups, AreTwoWhenTheirClusterIsDrawnTwice) {
  const Trial trial(panel + "cluster = 'id'" + method("m", R"toml(estimator = 'statistic'
derive = { size = 'mean(sum(1, by = id))', period = 'mean(sum(1, by = t))', varying = 'mean(k)' }
interval = { name = 'percentile', resamples = 200 })toml"));
  EXPECT_EQ(figure(trial, "size", "upper"), 8);
  EXPECT_EQ(figure(trial, "period", "lower"), 12);
  EXPECT_GT(figure(trial, "varying", "se"), 0);
}

TEST(Groups, MayReadParameters) {
  const Trial profiled(panel + normal_model("b*x + mean(y - b*x, by = id)", "['b', 's']"));
  const Trial dummies(panel + normal_model("b*x + a[id]"));
  EXPECT_RELATIVE(figure(profiled, "b", "estimate"), figure(dummies, "b", "estimate"), 1e-6);
  EXPECT_RELATIVE(figure(profiled, "b", "se"), figure(dummies, "b", "se"), 1e-5);
}

TEST(Groups, AlsoRunOverArrays) {
  EXPECT_EQ(
      run_program({"eval", "rank([5, 1, 5, 2])", "cumsum([1, 2, 4])", "cov([1, 2, 3], [2, 4, 9])"})
          .out,
      "[3.5, 1, 3.5, 2]\n[1, 3, 7]\n3.5\n");
}

TEST(Groups, RefuseWhatIsNoGrouping) {
  expect_refusal(panel + normal_model("a + b*mean(x, id)"), "by = g");
  expect_refusal(panel + normal_model("a + b*mean(x, by = a*id)"),
                 "'by' takes a column of the data");
}

}  // namespace
}  // namespace thetahat::testing
