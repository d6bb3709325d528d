// Formulas, polynomials and splines, against R's model.matrix and lm.
#include "end_to_end/power/sites.hpp"

namespace thetahat::testing {
namespace {

std::string regression(const std::string& terms) {
  return method("m", "model = 'y ~ normal(linear(b, " + terms + "), 1)'\nparameters = ['b']");
}

TEST(Formula, HasTheColumnsOfModelMatrixInTheirOrder) {
  const std::map<std::string, std::string> columns{
      {"dose - arm:treated - x", "intercept dose=lo dose=mid "},
      {"x:treated + factor(died)", "intercept died=1 x:treated "},
      {"dose - arm:factor(died)", "intercept dose=lo dose=mid "},
      {"treated:factor(died) - 1", "treated:died=0 treated:died=1 "},
      {"arm:x", "intercept arm=a:x arm=b:x arm=c:x "},
      {"factor(died) + dose", "intercept died=1 dose=lo dose=mid "},
      {"dose + factor(died) - treated", "intercept dose=lo dose=mid died=1 "},
      {"dose + factor(died)", "intercept dose=lo dose=mid died=1 "},
      {"treated:treated:factor(died) + treated - 1", "treated treated:died=0 treated:died=1 "},
      {"factor(died) + arm:x", "intercept died=1 arm=a:x arm=b:x arm=c:x "},
      {"dose:x", "intercept dose=hi:x dose=lo:x dose=mid:x "},
      {"x:dose", "intercept x:dose=hi x:dose=lo x:dose=mid "},
      {"treated:x*factor(died)", "intercept died=1 treated:x treated:x:died=1 "},
      {"dose*x", "intercept dose=lo dose=mid x dose=lo:x dose=mid:x "},
  };
  for (const auto& [formula, wanted] : columns) {
    std::string labels;
    const Trial trial(std::string(sites).append(regression("~ " + formula)));
    for (const Record& line : trial.all("estimates"))
      labels += line.at("estimand").substr(2, line.at("estimand").size() - 3) + ' ';
    EXPECT_EQ(labels, wanted) << formula;
  }
}

TEST(Formula, KeepsItsKnotsAndPolynomialsInPrediction) {
  const Trial trial(sites + regression("~ spline(x, 4) + poly(weeks, 2)") +
                    "[predict]\ntarget = 'y'\ncolumns = { x = [-4, 0.3, 5], weeks = [0, 5, 30] }");
  EXPECT_NEAR(figure(trial, "b[poly(weeks, 2)1]", "estimate"), -0.8046865785, 1e-7);
  EXPECT_NEAR(figure(trial, "b[poly(weeks, 2)2]", "estimate"), -0.4546823132, 1e-7);
  const std::vector<double> wanted{-0.3908015716, 3.2607713243, -1.2367337890};
  for (std::size_t row = 0; row < wanted.size(); ++row)
    EXPECT_NEAR(trial.all("predictions").at(row).number("estimate"), wanted[row], 1e-6);
}

TEST(Formula, TakesItsBasesFromCountsAsFromRowsWrittenOut) {
  const std::string model = regression("~ spline(x, 2) + poly(z, 2)");
  const Trial counted(
      "[data]\nweights = 'n'\ncolumns = { x = [1, 2, 4, 7, 8, 9], z = [3, 1, 4, 1, 5, 9], y = [2, "
      "7, 1, 8, 2, 8], n = [3, 1, 1, 1, 1, 1] }" +
      model);
  const Trial written(
      "[data]\ncolumns = { x = [1, 1, 1, 2, 4, 7, 8, 9], z = [3, 3, 3, 1, 4, 1, 5, 9], y = [2, 2, "
      "2, 7, 1, 8, 2, 8] }" +
      model);
  for (const char* name : {"b[spline(x, 2)1]", "b[poly(z, 2)2]"})
    EXPECT_NEAR(figure(counted, name, "estimate"), figure(written, name, "estimate"), 1e-7);
}

TEST(Formula, GivesATestEachTermApartFromItsInteractions) {
  const Trial trial(sites + regression("~ arm*dose") +
                    "test = { main = 'b[arm]', both = 'b[arm:dose]' }");
  EXPECT_EQ(figure(trial, "main", "df"), 2);
  EXPECT_EQ(figure(trial, "both", "df"), 4);
}

TEST(Formula, NamesAPolynomialThatTheValuesCannotBear) {
  EXPECT_THAT(Trial(sites + regression("poly(copies, 3)")).fit().at("message"),
              ::testing::HasSubstr("poly(copies, 3)3"));
}

TEST(Formula, RefusesArithmeticOutsideI) {
  for (const char* terms : {"~ 2*x", "~ x/weeks", "~ x^0.5"})
    expect_refusal(sites + regression(terms), "I(");
  expect_refusal(sites + method("m", "model = 'y ~ normal(exp(~ x), 1)'"), "only in linear");
}

}  // namespace
}  // namespace thetahat::testing
