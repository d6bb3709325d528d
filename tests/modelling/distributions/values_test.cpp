// Combinators and vector families as functions: values against mpmath (make_reference.py writes
// the file), derivatives against differences, and what is refused.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>

#include "base/loader/refusal.hpp"
#include "support/formula.hpp"

namespace thetahat::testing {
namespace {

using Numbers = std::vector<double>;

TEST(CombinedValues, AgreeWithMpmath) {
  std::ifstream file(SOURCE_DIR "/tests/modelling/distributions/reference.txt");
  int count = 0;
  for (std::string code; std::getline(file >> std::ws, code, '|'); ++count) {
    std::string wanted_text, bar;
    double error = 0;
    file >> wanted_text >> bar >> error;
    const double wanted = std::stod(wanted_text);
    const double value = std::stod(evaluated(code));
    if (std::isinf(wanted)) {
      EXPECT_EQ(value, wanted) << code;
    } else {
      EXPECT_NEAR(value, wanted, error * std::abs(wanted)) << code;
    }
  }
  EXPECT_GT(count, 100);
}

// Exact: a Pareto above c is a Pareto from c; the mean excess of a generalized Pareto is linear; a
// Student t has E|T| = 2 sqrt(df) Gamma((df + 1)/2) / (sqrt(pi) (df - 1) Gamma(df/2)); and a
// lognormal above its median has the mean 2 exp(s^2/2) Phi(s).
TEST(CombinedValues, HaveTheMomentsOfHeavyTails) {
  const std::string half_t = "2*sqrt(1.01/pi)*exp(lgamma(1.005) - lgamma(0.505))/0.01";
  const std::vector<std::pair<std::string, std::string>> equals{
      {"mean(truncated(pareto(1, 1.001), lower = 3))", "3*1.001/0.001"},
      {"mean(truncated(pareto(1e-9, 1.05), lower = 2e-9))", "2e-9*21"},
      {"var(truncated(pareto(1, 2.01), lower = 1e6))", "1e12*2.01/(1.01^2*0.01)"},
      {"mean(truncated(pareto(1, 1.1), upper = 1e30))", "11*(1 - 1e-3)"},
      {"mean(truncated(generalized_pareto(2, 0.99), lower = 5))", "5 + (2 + 0.99*5)/0.01"},
      {"mean(truncated(student_t(1.01, 0, 1), lower = 0))", half_t},
      {"mean(truncated(student_t(1.01, 7, 1), upper = 7))", "7 - " + half_t},
      {"mean(truncated(lognormal(0, 9), lower = 1))", "2*exp(40.5)*cdf(normal(0, 1), 9)"},
      {"mean(truncated(loglogistic(1.02, 1), lower = 0))", "mean(loglogistic(1.02, 1))"},
      {"mean(truncated(inverse_gamma(1.02, 3), lower = 0))", "3/0.02"},
      {"mean(truncated(mixture(0.5, pareto(1, 1.01), pareto(1, 1.02)), lower = 1))", "76"}};
  for (const auto& [code, exact] : equals) {
    const double wanted = std::stod(evaluated(exact));
    EXPECT_NEAR(std::stod(evaluated(code)), wanted, 1e-8 * std::abs(wanted)) << code;
  }
  EXPECT_EQ(evaluated("mean(truncated(pareto(1, 1), lower = 2))"), "inf");
  EXPECT_EQ(evaluated("var(truncated(pareto(1, 1.99), lower = 2))"), "inf");
  EXPECT_EQ(evaluated("mean(truncated(cauchy(0, 1), upper = 2))"), "-inf");
}

TEST(CombinedValues, AreArraysForAVector) {
  const std::string d = "multivariate_normal([1, 2], [[4, 1], [1, 9]])";
  EXPECT_EQ(evaluated("mean(" + d + ")"), "[1, 2]");
  EXPECT_EQ(evaluated("var(" + d + ")"), "[[4, 1], [1, 9]]");
  EXPECT_EQ(evaluated("sd(" + d + ")"), "[2, 3]");
  EXPECT_EQ(evaluated("mean(multivariate_normal(5, [[4, 1], [1, 9]]))"), "[5, 5]");
  EXPECT_EQ(evaluated("log_density(dirichlet([1, 1]), [[0.5, 0.5], [2, -1]])"), "[0, -inf]");
}

TEST(CombinedValues, HaveQuantilesWithinTheirBounds) {
  EXPECT_EQ(evaluated("quantile(truncated(poisson(2), 1, 3), [0, 0.3, 0.5, 0.9, 1])"),
            "[1, 1, 2, 3, 3]");
  EXPECT_EQ(evaluated("quantile(truncated(poisson(2), lower = 300), [0.5, 0.999])"), "[300, 301]");
}

TEST(Constants, KeepTheDigitsOfALink) {
  EXPECT_EQ(evaluated("log_density(bernoulli(inv_logit(40)), 0)"), "-40");
  EXPECT_EQ(evaluated("log_density(bernoulli(inv_logit(-800)), 1)"), "-800");
  EXPECT_DOUBLE_EQ(std::stod(evaluated("1 - inv_logit(40)")), std::exp(-40.0));
  EXPECT_DOUBLE_EQ(std::stod(evaluated("log1p(inv_logit(40))")), std::log(2.0));
  EXPECT_EQ(evaluated("1 - -inv_logit(40)"), "2");
}

TEST(Constants, PrintZeroWithoutASign) { EXPECT_EQ(evaluated("log_cdf(binomial(5, 0), 2)"), "0"); }

void expect_derivatives(const std::string& code, const Numbers& at) {
  std::vector<std::string> names{"a", "b", "c", "d", "e"};
  names.resize(at.size());
  Formula formula(code, names);
  const Numbers gradient = formula.gradient(at);
  const Numbers hessian = formula.hessian(at);
  constexpr double step = 1e-5;
  for (std::size_t i = 0; i < at.size(); ++i) {
    Numbers up = at, down = at;
    up[i] += step;
    down[i] -= step;
    const double slope = (formula.value(up) - formula.value(down)) / (2 * step);
    EXPECT_NEAR(gradient[i], slope, 1e-6 * (1 + std::abs(slope))) << code << " by " << names[i];
    for (std::size_t j = 0; j < at.size(); ++j) {
      const double bend = (formula.gradient(up)[j] - formula.gradient(down)[j]) / (2 * step);
      EXPECT_NEAR(hessian[i * at.size() + j], bend, 1e-5 * (1 + std::abs(bend)))
          << code << " by " << names[i] << " and " << names[j];
    }
  }
}

TEST(CombinedDerivatives, AgreeWithDifferences) {
  expect_derivatives("log_density(truncated(normal(a, b), c, d), 1)", {0.5, 2, -1, 3});
  expect_derivatives("log_density(truncated(normal(a, b), c, d), 21)", {0.5, 2, 20, 23});
  expect_derivatives("log_cdf(truncated(gamma(a, b), c, d), 2.9)", {2.5, 1.5, 0.5, 3});
  expect_derivatives("quantile(truncated(weibull(a, b), lower = c), 0.3)", {2.5, 1.5, 0.5});
  expect_derivatives("log_density(truncated(poisson(a), 1, 6), 2)", {2.5});
  expect_derivatives("log_density(interval_censored(weibull(a, b)), [0, 2])", {1.5, 3});
  expect_derivatives("log_density(interval_censored(weibull(a, b)), [2, inf])", {1.5, 3});
  expect_derivatives("log_density(interval_censored(normal(a, b)), [2, 2 + 1e-11])", {1.5, 3});
  for (const std::string function : {"log_density", "log_cdf", "log_survival"}) {
    expect_derivatives(function + "(mixture(a, normal(b, c), gamma(d, e)), 1)", {0.3, 0, 2, 3, 1});
    expect_derivatives(function + "(mixture(a, normal(b, c), gamma(d, e)), -1)", {0.3, 0, 2, 3, 1});
  }
  expect_derivatives(
      "log_density(multivariate_normal([a, 2, b], [[c, d, 0], [d, 3, e], [0, e, 2]]),"
      " [0, 4, 1])",
      {1, -1, 4, 1.5, -0.5});
  expect_derivatives("log_density(dirichlet([a, b, c]), [0.2, 0.3, 0.5])", {2, 0.5, 4});
  expect_derivatives("log_density(dirichlet([a, b, c]), [0.2, 0.3, 0.5])", {200, 350, 400});
  expect_derivatives("log_density(multinomial(9, [a, b, 1 - a - b]), [2, 0, 7])", {0.2, 0.3});
}

TEST(CombinedDerivatives, IgnoreAComponentWhoseOwnOverflow) {
  expect_derivatives("log_density(mixture(a, weibull(b, c), exponential(d)), 100)",
                     {0.3, 150, 1, 0.1});
}

auto evaluating(const std::string& code) {
  return [code] { evaluated(code); };
}

TEST(CombinedDistributions, RefuseWhatMakesNoSense) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"mean(truncated(normal(0, 1)))", "needs a bound"},
      {"mean(truncated(gamma(2, 1), upper = -1))", "has no values"},
      {"mean(truncated(poisson(1), 1.2, 1.8))", "has no values"},
      {"mean(truncated(dirichlet([1, 2]), 0, 1))", "has several outcomes"},
      {"mean(interval_censored(normal(0, 1)))", "can only be scored"},
      {"mean(mixture(0.5, normal(0, 1)))", "at least two components"},
      {"mean(mixture(1.5, normal(0, 1), normal(1, 1)))", "between 0 and 1, not 1.5"},
      {"mean(mixture([0.5, 0.6], normal(0, 1), normal(1, 1)))", "sum to 1"},
      {"mean(mixture([0.5, 0.5], normal([0, 1, 2], 1)))", "3 components"},
      {"mean(mixture(0.5, poisson(1), normal(1, 1)))", "cannot mix poisson with normal"},
      {"mean(multivariate_normal([0, 0], [[1, 2], [2, 1]]))", "positive definite"},
      {"mean(multivariate_normal([0, 0], [[1, 0.2], [0.3, 1]]))", "symmetric"},
      {"mean(multivariate_normal([0, 0], [1, 1]))", "a square matrix"},
      {"mean(multivariate_normal([0, 0, 0], [[1, 0], [0, 1]]))", "is for 2 elements"},
      {"log_density(dirichlet([1, 2]), [0.2, 0.3, 0.5])", "is 2 numbers"},
      {"cdf(dirichlet([1, 2]), 0.5)", "has several outcomes"},
      {"entropy(multinomial(3, [0.5, 0.5]))", "no formula"}};
  for (const auto& [code, phrase] : faults)
    EXPECT_THAT(evaluating(code), refuses_with(phrase)) << code;
}

}  // namespace
}  // namespace thetahat::testing
