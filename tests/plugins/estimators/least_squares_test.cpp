// Reference values are from R: lm, nls, predict.lm, confint and logLik, unless a test says
// otherwise.
#include "plugins/estimators/fitting.hpp"

namespace thetahat::testing {
namespace {

constexpr auto line = R"(
x = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
y = [3.1, 4.9, 7.4, 8.6, 11.9, 12.2, 15.8, 16.1, 19.7, 19.9]
w = [1, 2, 1, 3, 1, 0, 2, 1, 1, 2])";

/// The treated cells of R's Puromycin (Treloar 1974).
constexpr auto enzyme = R"(
x = [0.02, 0.02, 0.06, 0.06, 0.11, 0.11, 0.22, 0.22, 0.56, 0.56, 1.1, 1.1]
y = [76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200])";

Trial squares(const std::string& arguments, const std::string& parameters,
              const std::string& columns = line, const std::string& more = "",
              const std::string& data = "") {
  return fitted("estimator = 'least_squares'\nmodel = 'y ~ normal(" + arguments +
                    ")'\nparameters = " + parameters + "\n" + more,
                columns, data);
}

TEST(LeastSquares, FitsALineAsLmDoes) {
  const Trial trial = squares("a + b*x, s", "['a', 'b', 's']");
  expect_estimate(trial, "a", 1.2866666666667);
  expect_estimate(trial, "b", 1.9406060606061);
  expect_estimate(trial, "s", 0.7610001393700);
  expect_error(trial, "a", 0.5198620640675);
  expect_error(trial, "s", 0.7610001393700 / 4);
  EXPECT_NEAR(trial.estimate("b").number("lower"), 1.7474012908960, 1e-10);
  EXPECT_NEAR(trial.estimate("b").number("upper"), 2.1338108303162, 1e-10);
  EXPECT_NEAR(trial.fit().number("aic"), 26.6849003913550, 1e-10);
  EXPECT_NEAR(trial.fit().number("objective"), 4.6329696969697, 1e-10);
}

TEST(LeastSquares, CountsAFrequencyWeightAsThatManyRows) {
  const Trial trial = squares("a + b*x, s", "['a', 'b', 's']", line, "", "weights = 'w'");
  expect_estimate(trial, "b", 1.9443529411765);
  expect_estimate(trial, "s", 0.7105321121195);
  EXPECT_NEAR(trial.estimate("b").number("lower"), 1.8038636596593, 1e-10);
  EXPECT_NEAR(trial.fit().number("log_likelihood"), -14.0017088026686, 1e-10);
}

TEST(LeastSquares, WeighsRowsHoweverTheScaleIsWritten) {
  const double s = 0.2990590283034;
  for (const auto& [sd, value] :
       {std::pair("v*sqrt(x)", s), {"sqrt(v*x)", s * s}, {"exp(v + log(x)/2)", std::log(s)}}) {
    const Trial trial = squares(std::string("a + b*x, ") + sd, "['a', 'b', 'v']");
    expect_estimate(trial, "b", 1.9645259978565);
    expect_error(trial, "b", 0.0654813495509);
    expect_estimate(trial, "v", value);
    EXPECT_NEAR(trial.fit().number("log_likelihood"), -8.5547308020035, 1e-10);
  }
}

TEST(LeastSquares, UsesNormalIntervalsIfTheSdIsKnown) {
  const Trial trial = squares("a + b*x, sqrt(x)", "['a', 'b']");
  expect_error(trial, "b", 0.218957942592);
  EXPECT_NEAR(trial.estimate("b").number("upper"),
              1.9645259978565 + 1.959963984540 * 0.218957942592, 1e-10);
}

TEST(LeastSquares, FitsACurveWithEveryOptimizer) {
  for (const std::string optimizer : {"levenberg_marquardt", "newton", "gradient_descent", "lbfgs",
                                      "nelder_mead", "bobyqa", "crs"}) {
    SCOPED_TRACE(optimizer);
    const Trial trial =
        squares("top*x/(half + x), s",
                optimizer == "crs" ? "{ top = { lower = 0, upper = 1000 }, half = { lower = 0, "
                                     "upper = 5 }, s = { upper = 20 } }"
                                   : "['top', 'half', 's']",
                enzyme, "optimizer = '" + optimizer + "'");
    expect_estimate(trial, "top", 212.68374313243, 1e-8);
    expect_estimate(trial, "half", 0.06412128166586, 1e-8);
    expect_estimate(trial, "s", 10.93365819128877);
    expect_error(trial, "half", 0.00828094949689);
  }
}

/// By uniroot on the least sum of squares for each value.
TEST(LeastSquares, ProfilesWithTheTDistribution) {
  const Trial trial =
      squares("top*x/(half + x), s", "['top', 'half', 's']", enzyme, "interval = 'profile'");
  EXPECT_NEAR(trial.estimate("half").number("lower"), 0.0469203420352, 1e-7);
  EXPECT_NEAR(trial.estimate("half").number("upper"), 0.0861569134271, 1e-7);
  EXPECT_RELATIVE(trial.estimate("s").number("upper"),
                  10.93365819128877 * std::exp(2.228138851986 / std::sqrt(20)), 1e-6);
}

/// R fitted orthogonal polynomials; HC0 is by its formula.
TEST(LeastSquares, KeepsTheErrorsOfAnIllConditionedFit) {
  const std::string cubic = "a + b*(x + 2000) + c*(x + 2000)^2 + d*(x + 2000)^3, s";
  const std::string derive = "derive = { f = 'a + b*2004.5 + c*2004.5^2 + d*2004.5^3' }\n";
  const Trial plain = squares(cubic, "['a', 'b', 'c', 'd', 's']", line, derive);
  expect_estimate(plain, "f", 10.094185606061, 1e-7);
  expect_error(plain, "f", 0.438576441609, 1e-6);
  expect_error(squares(cubic, "['a', 'b', 'c', 'd', 's']", line, derive + "se = 'sandwich'"), "f",
               0.308100807378, 1e-6);
}

/// Were the model right, the slope would have this sd.
TEST(LeastSquares, CanBeBootstrapped) {
  const Trial trial = squares("a + b*x, s", "['a', 'b', 's']", line, "interval = 'parametric'");
  expect_error(trial, "b", 0.0837833578703, 0.07);
}

TEST(LeastSquares, StopsOnABound) {
  const Trial slope = squares("a + b*x, s", "{ a = {}, b = { lower = 2.5 }, s = {} }");
  expect_status(slope, "boundary", "b is 2.5");
  expect_estimate(slope, "a", -1.79);
  expect_estimate(slope, "s", 1.950929265760);
  expect_error(slope, "a", 0.616938003368);
  EXPECT_EQ(slope.estimate("b").at("se"), "");

  const Trial scale = squares("a + b*x, s", "{ a = {}, b = {}, s = { lower = 2 } }");
  expect_status(scale, "boundary", "s is 2");
  expect_error(scale, "b", 2 / std::sqrt(82.5));
}

TEST(LeastSquares, AcceptsAFitWithNoResidual) {
  const Trial exact =
      squares("a + b*x, s", "['a', 'b', 's']", "x = [1, 2, 3, 4]\ny = [3, 5, 7, 9]");
  EXPECT_EQ(exact.outcome.status, 0);
  expect_estimate(exact, "b", 2, 1e-14);
  EXPECT_LT(exact.estimate("s").number("estimate"), 1e-14);

  const Trial constant = squares("a, s", "['a', 's']", "y = [3, 3, 3]");
  expect_status(constant, "boundary", "s is 0");
  expect_estimate(constant, "a", 3, 0);

  const Trial saturated = squares("a + b*x, s", "['a', 'b', 's']", "x = [1, 2]\ny = [3, 5.5]");
  expect_estimate(saturated, "b", 2.5);
  EXPECT_EQ(saturated.estimate("b").at("se"), "");
  EXPECT_EQ(saturated.estimate("s").at("estimate"), "");
}

TEST(LeastSquares, NamesTheParametersThatCannotBeToldApart) {
  expect_status(squares("a + b*x + c*(x/7) + d*x^2, s", "['a', 'b', 'c', 'd', 's']"),
                "not_identified", "tell b and c apart");
  expect_status(squares("a*exp(b + c*x), s", "['a', 'b', 'c', 's']"), "not_identified",
                "tell a and b apart");
}

TEST(LeastSquares, DoesNotAcceptASearchThatHasNotEnded) {
  expect_status(squares("top*x/(half + x), s", "['top', 'half', 's']", enzyme,
                        "optimizer = { name = 'levenberg_marquardt', max_iterations = 1 }"),
                "not_converged");
  const Trial separated =
      squares("inv_logit(a + b*x), s", "['a', 'b', 's']", "x = [1, 2, 3, 4]\ny = [0, 0, 1, 1]");
  EXPECT_EQ(separated.outcome.status, 3);
}

TEST(LeastSquares, RefusesWhatItCannotFit) {
  expect_refusal(squares("a*x, s*a*x", "['a', 's']"), "shares a parameter");
  expect_refusal(squares("a*x, exp(c + d*x)", "['a', 'c', 'd']"),
                 "one parameter times what is known");
  expect_refusal(squares("a*x, s + x", "['a', 's']"), "one parameter times what is known");
  expect_refusal(fitted("estimator = 'least_squares'\nmodel = 'y ~ gamma'", line),
                 "this model is gamma");
}

TEST(LeastSquares, GivesTheSameBitsAtAnyVectorWidth) {
  const std::string toml = R"(
replications = 20
data = { rows = 700, simulate = 'x ~ uniform(0, 3); y ~ normal(2*exp(-x), 0.1)' }
[[method]]
name = 'm'
model = 'y ~ normal(a*exp(b*x), s)'
parameters = ['a', 'b', 's']
estimator = 'least_squares')";
  EXPECT_EQ(Trial(toml).all("estimates"),
            Trial(toml, {}, {}, {"THETAHAT_SIMD=avx2"}).all("estimates"));
}

}  // namespace
}  // namespace thetahat::testing
