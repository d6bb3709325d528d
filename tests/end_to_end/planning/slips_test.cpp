// Habits from other programs that would give a wrong result in silence, and honest code like them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const std::string lives = R"toml(
[data]
columns = { t = [1, 2, 3, 6], status = [2, 1, 2, 2], dead = [1, 0, 1, nan], x = [0, 1, 3, 4] }
)toml";

Outcome outcome_of_model(const std::string& model, const std::string& data = "") {
  return Trial(lives + data + "\n[[method]]\nparameters = ['b']\nmodel = '" + model + "'").outcome;
}

void expect_slip(const Outcome& outcome, const std::string& problem, const std::string& remedy) {
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr(problem));
  EXPECT_THAT(outcome.err, HasSubstr(remedy));
}

TEST(Slips, ACensoringFlagCannotBeALiteral) {
  const std::string problem = "so it cannot be a number";
  expect_slip(outcome_of_model("t ~ censored(normal(b, 1), left = 0)"), problem, "left = y <= 0");
  expect_slip(outcome_of_model("t ~ censored(normal(b, 1), 1)"), problem, "right = y >= 1");
  expect_slip(outcome_of_model("t ~ censored(normal(b, 1), left = -2)"), problem, "y <= -2");
  EXPECT_EQ(outcome_of_model("t ~ censored(normal(b, 1), left = t <= 1)").status, 0);
}

TEST(Slips, LogicNeedsZerosAndOnes) {
  const std::string problem = "'status' can be 2";
  for (const std::string flag :
       {"not status", "status and x > 1", "x > 9 or x < 0 or status", "if(status, 0, 1)"}) {
    expect_slip(outcome_of_model("t ~ censored(exponential(b), right = " + flag + ")"), problem,
                "status != 0");
  }
  const std::string plain = "t ~ exponential(b)";
  expect_slip(outcome_of_model(plain, "where = 'not status'"), problem, "status == 2");
  expect_slip(outcome_of_model(plain, "simulate = 'c = not status'"), problem, "status == 2");
  expect_slip(outcome_of_model(plain, "simulate = 'k ~ poisson(50); c = not k'"), "'k' can",
              "!= 0");
  expect_slip(outcome_of_model(plain + "; c = not k", "simulate = 'k ~ poisson(50)'"), "'k' can",
              "!= 0");
  expect_slip(
      Trial(lives + "[[method]]\nestimator = 'statistic'\nderive.c = 'sum(not status)'").outcome,
      problem, "!= 0");
}

TEST(Slips, LogicOnZerosAndOnesIsNone) {
  for (const std::string flag : {"not dead", "not (status - 1)", "if(2, status == 1, not status)"})
    EXPECT_EQ(outcome_of_model("t ~ censored(exponential(b), right = " + flag + ")").status, 0);
  EXPECT_EQ(outcome_of_model("t ~ exponential(b); c = not x", "where = 'x < 2'").status, 0);
  EXPECT_EQ(outcome_of_model("t ~ exponential(b); d = c or k",
                             "simulate = 'k ~ bernoulli(x/5); c = not k'")
                .status,
            0);
}

TEST(Slips, ATermOfLinearCannotOnlyAddColumns) {
  expect_slip(outcome_of_model("t ~ normal(linear(b, x + status), 1)"), "one slope for the sum",
              "total = x + status");
  for (const std::string term : {"total = x + status", "x + 1", "x - status", "2*(x + status)"})
    EXPECT_EQ(outcome_of_model("t ~ normal(linear(b, " + term + "), 1)").status, 0) << term;
}

std::string warnings_of_study(const std::string& simulated, const std::string& fitted,
                              const std::string& more = "") {
  const Trial trial(
      "replications = 2\nconstants = { a = 0, b = 0.5 }\n[data]\nrows = 80\n"
      "simulate = 'x ~ uniform(0.1, 1); z ~ normal(0, 1); " +
      simulated + "'\n[[method]]\nparameters = ['a', 'b']\nmodel = '" + fitted + "'\n" + more);
  EXPECT_NE(trial.outcome.status, 2) << trial.outcome.err;
  return trial.outcome.err;
}

TEST(Slips, ATruthThroughAnotherLinkIsWarnedOf) {
  const auto is_told = HasSubstr("takes the truth of a and b by name, but through another link");
  const std::string logistic = "y ~ bernoulli(inv_logit(a + b*x))";
  const std::string probit = "y ~ bernoulli(cdf(normal(0, 1), a + b*x))";
  EXPECT_THAT(warnings_of_study(logistic, probit), is_told);
  EXPECT_THAT(warnings_of_study(
                  "g = floor(row/4); u[g] ~ normal(0, 1); y ~ bernoulli(inv_logit(a + b*x + u[g]))",
                  probit),
              is_told);
  EXPECT_THAT(warnings_of_study(logistic, "y ~ bernoulli(1 - exp(-exp(a + b*x)))"), is_told);
  EXPECT_THAT(warnings_of_study("y ~ poisson(exp(a + b*x))", "y ~ poisson(a + b*x)"), is_told);
  EXPECT_THAT(warnings_of_study("t ~ exponential(exp(a + b*x)); y = min(t, 2)",
                                "y ~ censored(exponential(exp(-a - b*x)), right = y >= 2)"),
              is_told);
  EXPECT_THAT(warnings_of_study(logistic, probit, "truth = { a = 'a', b = false }"),
              Not(HasSubstr("truth")));
}

TEST(Slips, TheSameLinkDrawsNoWarning) {
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"y ~ bernoulli(inv_logit(a + b*x))", "y ~ bernoulli(1/(1 + exp(-a - b*x)))"},
      {"y ~ bernoulli(inv_logit(a + b*x + z))", "y ~ bernoulli(inv_logit(a + b*x))"},
      {"y ~ bernoulli(cdf(normal(0, 1), a + b*x + z))",
       "y ~ bernoulli(cdf(normal(0, 1), a + b*x))"},
      {"y ~ poisson(x*exp(a)*exp(b*z))", "y ~ poisson(exp(a + b*z + log(x)))"},
      {"y ~ normal(a + b*x + x^2, exp(x))", "y ~ normal(a + b*x, 1)"},
      {"y ~ normal(a + b*x, 1); w ~ normal(x, 1)", "y ~ normal(a + b*w, 1)"}};
  for (const auto& [simulated, fitted] : pairs)
    EXPECT_THAT(warnings_of_study(simulated, fitted), Not(HasSubstr("link"))) << fitted;
}

// With q = exp(-rate), the rows have the probabilities 1 - q, q - q^2 and q^2. Their product
// q^3 (1 - q)^2 is greatest at q = 3/5.
TEST(Slips, AMissingEndIsOpen) {
  const std::string data = R"toml(
[data.columns]
from = [nan, 1, 2, nan]
to = [1, 2, nan, nan]
[[method]]
parameters = ["rate"]
)toml";
  for (const std::string model : {"(from, to) ~ interval_censored(exponential(rate))",
                                  "l = 2*from; u = 2*to; "
                                  "(l, u) ~ interval_censored(exponential(rate/2))"}) {
    const Trial trial(fmt::format("{}model = '{}'", data, model));
    EXPECT_EQ(trial.fit().number("rows"), 3);
    EXPECT_RELATIVE(trial.estimate("rate").number("estimate"), -std::log(0.6), 1e-6);
    EXPECT_THAT(trial.outcome.err, HasSubstr("leaves out 1 of 4 rows, where each end of"));
  }
  const Trial needs_start(data +
                          "model = '(from, to) ~ interval_censored(exponential(rate*from))'");
  EXPECT_EQ(needs_start.fit().number("rows"), 2);
}

TEST(Slips, AnEstimandWithoutAValueIsTold) {
  const Trial trial(R"toml(
replications = 200
data = { rows = 2, simulate = "y ~ bernoulli(0.5)" }
[[method]]
estimator = "statistic"
derive = { total = "sum(y)", first = "sum(y*(row == 0))/sum(y)" }
truth = false)toml");
  const auto mean = trial.one("performance", {{"estimand", "first"}, {"measure", "mean"}});
  const std::string count = std::to_string(200 - std::stoi(mean.at("replications")));
  EXPECT_THAT(trial.outcome.err, HasSubstr("no value in " + count + " of 200 usable fits"));
  EXPECT_THAT(trial.outcome.err, Not(HasSubstr("total")));
  EXPECT_THAT(contents(trial.results() / "report.html"),
              HasSubstr("There is no value for first in " + count + " of 200 usable fits"));
}

}  // namespace
}  // namespace thetahat::testing
