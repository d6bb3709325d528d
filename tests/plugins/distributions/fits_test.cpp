// Fits whose answers are known exactly: on an edge, in a limit, or at a corner.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

Trial fit(const std::string& model, const std::string& data) {
  return Trial(fmt::format("[data]\n{}\n[[method]]\nname = 'fit'\nmodel = '{}'\n", data, model));
}

TEST(Fit, PutsALaplaceAtTheWeightedMedian) {
  const Trial trial =
      fit("x ~ laplace",
          "weights = 'w'\ncolumns = {x = [8, 1, 2, 4, 3], w = [1.5, 0.25, 0.5, 1.75, 0]}");
  const double scale = (1.5 * 4 + 0.25 * 3 + 0.5 * 2) / 4;
  EXPECT_EQ(trial.estimate("location").number("estimate"), 4);
  EXPECT_DOUBLE_EQ(trial.estimate("scale").number("estimate"), scale);
  const Trial counts =
      fit("x ~ laplace", "weights = 'w'\ncolumns = {x = [8, 1, 2, 4], w = [6, 1, 2, 7]}");
  EXPECT_DOUBLE_EQ(counts.estimate("location").number("se"), scale / 4);
}

TEST(Fit, PutsALaplaceMidwayBetweenTheMiddleValues) {
  for (const char* data : {"columns = {x = [9, 1, 2, 1, 5, 9]}",
                           "weights = 'w'\ncolumns = {x = [9, 1, 2, 5], w = [2, 2, 1, 1]}"}) {
    EXPECT_EQ(fit("x ~ laplace", data).estimate("location").number("estimate"), 3.5) << data;
  }
}

TEST(Fit, PutsTheEndsOfADiscreteUniformOnTheData) {
  const Trial trial = fit("x ~ discrete_uniform", "columns = {x = [19, -40, 42, 59]}");
  EXPECT_EQ(trial.fit().at("status"), "boundary");
  EXPECT_EQ(trial.estimate("lower").number("estimate"), -40);
  EXPECT_EQ(trial.estimate("upper").number("estimate"), 59);
  EXPECT_DOUBLE_EQ(trial.fit().number("log_likelihood"), -4 * std::log(100));
}

// The shape is n / sum(log(x/minimum)), with the error shape/sqrt(n).
TEST(Fit, PutsAParetoMinimumOnTheLeastValue) {
  const Trial trial = fit("x ~ pareto", "columns = {x = [6, 3, 12, 24]}");
  const double shape = 4 / (6 * std::numbers::ln2);
  EXPECT_EQ(trial.fit().at("status"), "boundary");
  EXPECT_EQ(trial.estimate("minimum").number("estimate"), 3);
  EXPECT_RELATIVE(trial.estimate("shape").number("estimate"), shape, 1e-9);
  EXPECT_RELATIVE(trial.estimate("shape").number("se"), shape / 2, 1e-8);
}

TEST(Fit, TakesANegativeBinomialToThePoisson) {
  const Trial trial =
      fit("x ~ negative_binomial", "columns = {x = [999000, 1000000, 1000400, 1000600]}");
  EXPECT_EQ(trial.fit().at("status"), "boundary");
  EXPECT_EQ(trial.estimate("size").at("estimate"), "inf");
  EXPECT_RELATIVE(trial.estimate("mean").number("estimate"), 1e6, 1e-9);
  EXPECT_RELATIVE(trial.estimate("mean").number("se"), 500, 1e-7);
}

TEST(Fit, TakesAStudentTToTheNormal) {
  const Trial trial = fit("x ~ student_t", "columns = {x = [1, 2, 3, 4, 5, 6, 7]}");
  EXPECT_EQ(trial.fit().at("status"), "boundary");
  EXPECT_EQ(trial.estimate("df").at("estimate"), "inf");
  EXPECT_RELATIVE(trial.estimate("scale").number("estimate"), 2, 1e-7);
  EXPECT_RELATIVE(trial.estimate("location").number("se"), 2 / std::sqrt(7), 1e-7);
}

}  // namespace
}  // namespace thetahat::testing
