// Lags, against lm on columns that R's ave has shifted.
#include "end_to_end/series/panel.hpp"

namespace thetahat::testing {
namespace {

const std::string first_order = normal_model("a + b*lag(y, by = id)");

TEST(Lags, ScoreTheRowsThatHaveThemAndOnlyTheirLevels) {
  const std::vector<std::pair<std::string, std::string>> ways{
      {"", "named = lag(y, by = id), lag(x, by = id)"},
      {"simulate = 'ly = lag(y, by = id); lx = lag(x, by = id)'", "named = ly, lx"}};
  for (const auto& [columns, terms] : ways) {
    const Trial trial(std::string(panel).append(columns) +
                      normal_model("linear(b, " + terms + ", factor(t))", "['b', 's']"));
    EXPECT_NEAR(figure(trial, "b[intercept]", "estimate"), 1.118895401983, 1e-7);
    EXPECT_NEAR(figure(trial, "b[named]", "estimate"), 0.473245218145, 1e-7);
    EXPECT_EQ(trial.fit().number("rows"), 78);
  }
}

TEST(Lags, SeeALevelThatOnlyAnUnscoredRowHas) {
  const Trial trial(panel + normal_model("linear(b, was = lag(st, by = id))", "['b', 's']"));
  EXPECT_NEAR(figure(trial, "b[was=new]", "estimate"), 0.78, 1e-7);
  const Trial chain(
      panel + method("m", "model = 'st ~ categorical(p[lag(st, by = id)])'\nparameters = ['p']"));
  EXPECT_EQ(chain.fit().at("status"), "ok");
  EXPECT_EQ(chain.all("estimates").size(), 6U);
}

TEST(Lags, CloseUpUnderWhereWhileRowCountsTheGaps) {
  EXPECT_NEAR(figure(Trial(panel + first_order + "where = 't != 4'"), "b", "estimate"),
              0.43365353588, 1e-7);
  EXPECT_NEAR(figure(Trial(panel + "where = 't != 4'" + first_order), "b", "estimate"),
              0.43365353588, 1e-7);
  const Trial trend(panel +
                    normal_model("a + b*lag(y, 3, by = id) + c*row", "['a', 'b', 'c', 's']"));
  EXPECT_NEAR(figure(trend, "a", "estimate"), 1.3369854948076, 1e-7);
  EXPECT_NEAR(figure(trend, "c", "estimate"), -0.0022091318629, 1e-8);
}

TEST(Lags, TakeWeightsAndResamplesOfWholeSeries) {
  const Trial weighted(panel + "weights = 'w'" +
                       normal_model("a + b*lag(y, by = id) + c*x", "['a', 'b', 'c', 's']"));
  EXPECT_NEAR(figure(weighted, "b", "estimate"), 0.35027086682, 1e-7);

  const std::string keys =
      "interval = { name = 'bca', resamples = 100 }\n[predict]\ntarget = 'y'\nfolds = 3\nlosses = "
      "['log']";
  const std::string data = panel + "cluster = 'id'\nsimulate = 'ly = lag(y, by = id)'";
  const Trial lagged(data + first_order + keys);
  const Trial column(data + normal_model("a + b*ly") + keys);
  EXPECT_NEAR(figure(lagged, "b", "lower"), figure(column, "b", "lower"), 1e-7);
  const std::vector<Record> ours = lagged.all("predictions"), theirs = column.all("predictions");
  ASSERT_EQ(ours.size(), 80U);
  for (std::size_t i = 0; i < ours.size(); ++i)
    EXPECT_NEAR(ours[i].number("estimate"), theirs.at(i).number("estimate"), 1e-7);
}

TEST(Lags, RefuseWhatWouldBreakUpASeries) {
  const std::string words = "would break up the series";
  expect_refusal(panel + first_order + "interval = 'percentile'", words);
  expect_refusal(panel + "cluster = 't'" + first_order + "interval = 'bca'", words);
  expect_refusal(panel + "weights = 'k'" + first_order, words);
  expect_refusal(panel + first_order + "weights = 'k'", words);
  expect_refusal("replications = 5\n" + panel + "sample = 20" + first_order, words);
  expect_refusal(panel + first_order + "estimator = { name = 'nuts', loo = true }", words);
  expect_refusal(panel + first_order + "[predict]\ntarget = 'y'\nfolds = 3", words);
  expect_refusal(panel + normal_model("a + b*cumsum(x)") + "interval = 'percentile'", words);
  expect_refusal(panel + first_order + "[predict]\ntarget = 'y'\ncolumns = { id = [1], y = [2] }",
                 "reads other rows");
  expect_refusal(panel + normal_model("a + b*lag(mean(y, by = t), by = id)"), "other groups");
}

TEST(Lags, GiveASquaredLossTheEstimatesOfLeastSquares) {
  const Trial loss(
      panel +
      method("m",
             "estimator = 'erm'\nparameters = ['a', 'b']\nloss = '(y - a - b*lag(y, by = id))^2'"));
  const Trial model(panel + normal_model("a + b*lag(y, by = id)"));
  EXPECT_RELATIVE(figure(loss, "b", "estimate"), figure(model, "b", "estimate"), 1e-7);
}

TEST(Lags, ReachALaterStageAndAPlugin) {
  const std::string stage = method("first",
                                   "model = 'e = y - b*lag(y, by = id); y ~ normal(b*lag(y, by = "
                                   "id), s)'\nparameters = ['b', 's']");
  const Trial trial(
      panel + stage + method("m", "estimator = 'statistic'\nderive.rms = 'sqrt(mean(first.e^2))'") +
      method("t",
             "model = 'd = y - lag(y, by = id)'\nestimator = { name = 't_test', outcome = 'd' }"));
  EXPECT_RELATIVE(figure(trial, "rms", "estimate"), figure(trial, "s", "estimate"), 1e-7);
  EXPECT_EQ(figure(trial, "difference", "df"), 79);
}

}  // namespace
}  // namespace thetahat::testing
