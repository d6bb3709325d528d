// Edges and extreme arguments of what reference.txt leaves out.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "support/formula.hpp"

namespace thetahat::testing {
namespace {

using Cases = std::vector<std::pair<std::string, double>>;

constexpr double infinity = std::numeric_limits<double>::infinity();

double value(const std::string& expression) { return Formula(expression, {}).value({}); }

TEST(Extremes, AgreeWithMpmath) {
  const Cases cases{
      {"quantile(normal(0, 1), 1e-250)", -33.79958617269484},
      {"quantile(gamma(0.004, 1), 0.2)", 1.0191622588293974e-175},
      {"quantile(gamma(1e-8, 1), 1 - 2^-40)", 7.212027404833541},
      {"quantile(gamma(900, 1), 1e-200)", 268.7291771272096},
      {"quantile(beta(0.01, 0.02), 0.1)", 3.9368066119439925e-83},
      {"quantile(beta(3, 1e12), 0.9)", 5.322320337814724e-12},
      {"quantile(beta(700, 40), 1e-150)", 0.5129170577652664},
      {"quantile(weibull(0.05, 1), 1e-10)", 1.0000000010000263e-200},
      {"var(weibull(40, 1))", 0.0009651799712423244},
      {"var(weibull(600, 1))", 4.549429722284199e-06},
      {"var(weibull(1e+07, 1))", 1.6449336365406207e-14},
      {"entropy(gamma(1e14, 1))", 17.53703418416299},
      {"entropy(beta(1e12, 3e13))", -15.84695414065656},
      {"kl(gamma(2^40, 1), gamma(2^41, 2))", 0.15342640972006524},
      {"kl(beta(2^40, 2^41), beta(2^41, 2^42))", 0.15342640972007154},
      {"kl(bernoulli(0.3), bernoulli(0.3 + 2^-30))", 2.0651469927681763e-18},
      {"kl(normal(0, 1), normal(0, 1 + 2^-30))", 8.67361736642081e-19},
      {"kl(poisson(1e12), poisson(1e12 + 1))", 4.999999999996667e-13},
      {"log_cdf(gamma(2, 1e-200), 1e-200)", -1842.7612215757965},
      {"log_cdf(exponential(1e-200), 1e-200)", -921.0340371976183},
      {"log_cdf(uniform(-1, 1e-20), 0)", -1e-20},
      {"log_cdf(categorical([0.5, 0.5, 1e-40]), 1)", -1e-40},
      {"var(gev(0, 1, 0.039))", 1.8322967498304736},
      {"var(gev(0, 1, 0.041))", 1.8430655705445882},
      {"var(gev(0, 1, -0.019))", 1.5672311698915564},
      {"var(gev(0, 1, 1e-9))", 1.6449340711513036},
      {"mean(gev(0, 1, -1e-7))", 0.5772155659959424},
      {"var(loglogistic(1e6, 1))", 3.289868133720264e-12},
      {"entropy(student_t(1e13, 0, 1))", 1.4189385332047728},
      {"kl(laplace(0, 1), laplace(2^-30, 1))", 4.336808688595695e-19},
      {"log_density(negative_binomial(1e12, 3e12), 1e12 + 2e6)", -16.37829012739518},
      {"log_density(beta_binomial(1e12, 1e11, 3e11), 2.5e11 + 1e6)", -15.28574824524992},
      {"log_cdf(beta_binomial(1e12, 1, 1), 3e11)", -1.2039728043236027},
      {"quantile(student_t(2, 0, 1), 1e-200)", -7.071067811865475e+99},
      {"quantile(inverse_gamma(1, 1), 1e-200)", 0.0021714724095162593},
      {"quantile(skew_normal(0, 1, 1), 1e-200)", -21.273453560965326},
  };
  for (const auto& [expression, expected] : cases) {
    EXPECT_NEAR(value(expression), expected, 1e-12 * std::abs(expected)) << expression;
  }
}

// inv_logit(40) rounds to 1, and exp(-800) to 0. The values are from mpmath.
TEST(Extremes, KeepTheDigitsOfALink) {
  const Cases cases{{"log_density(bernoulli(inv_logit(a)), 0)", -40},
                    {"log_density(binomial(5, inv_logit(a)), 3)", -77.69741490700595},
                    {"log_cdf(binomial(5, inv_logit(a)), 3)", -77.69741490700595},
                    {"log_density(poisson(exp(-20*a)), 1)", -800},
                    {"log_density(geometric(inv_logit(a)), 2)", -80},
                    {"log_survival(poisson(exp(-20*a)), 0)", -800}};
  for (const auto& [expression, expected] : cases) {
    EXPECT_NEAR(Formula(expression, {"a"}).value({40}), expected, 1e-13) << expression;
  }
  EXPECT_DOUBLE_EQ(Formula("log_density(negative_binomial(exp(a), 3), 1)", {"a"}).value({-800}),
                   -800);
}

TEST(Extremes, AreExactAtTheEdges) {
  const Cases cases{
      {"log_density(gamma(1, 1), 0)", 0},
      {"log_density(gamma(0.5, 1), 0)", infinity},
      {"log_density(gamma(1000, 1), 0)", -infinity},
      {"log_density(weibull(1, 1), 0)", 0},
      {"log_density(weibull(0.5, 1), 0)", infinity},
      {"log_density(beta(1, 1), 1)", 0},
      {"log_density(beta(1000, 1000), 1)", -infinity},
      {"log_density(poisson(0), 0)", 0},
      {"log_density(poisson(0), 1)", -infinity},
      {"log_density(binomial(0, 0.3), 0)", 0},
      {"log_density(binomial(5, 1), 5)", 0},
      {"log_cdf(poisson(0), 0)", 0},
      {"log_cdf(binomial(5, 0), 2)", 0},
      {"log_cdf(binomial(5, 1), 2)", -infinity},
      {"quantile(poisson(0), 0.9)", 0},
      {"quantile(binomial(5, 1), 0.1)", 5},
      {"quantile(bernoulli(1), 1e-30)", 1},
      {"quantile(gamma(1e-5, 1), 0.5)", 0},
      {"quantile(beta(1e-5, 1e-5), 0.4)", 0},
      {"quantile(beta(1e-5, 1e-5), 0.6)", 1},
      {"entropy(bernoulli(1))", 0},
      {"entropy(categorical([0, 1]))", 0},
      {"kl(poisson(0), poisson(2))", 2},
      {"kl(categorical([0.5, 0.5]), categorical([0, 1]))", infinity},
      {"kl(uniform(0, 2), uniform(0, 1))", infinity},
      {"kl(discrete_uniform(0, 2), discrete_uniform(1, 5))", infinity},
      {"kl(pareto(1, 2), pareto(2, 2))", infinity},
      {"log_density(negative_binomial(0, 2), 0)", 0},
      {"log_density(negative_binomial(0, 2), 1)", -infinity},
      {"log_density(beta_binomial(0, 2, 3), 0)", 0},
      {"log_density(geometric(1), 0)", 0},
      {"log_density(discrete_uniform(-4, -4), -4)", 0},
      {"log_density(lognormal(0, 1), 0)", -infinity},
      {"log_density(inverse_gamma(2, 1), 0)", -infinity},
      {"log_density(inverse_gaussian(2, 1), 0)", -infinity},
      {"log_density(loglogistic(1, 1), 0)", 0},
      {"log_density(gev(0, 1, 0.5), -2)", -infinity},
      {"log_density(gev(0, 1, -0.5), 2)", -infinity},
      {"log_density(gev(0, 1, -1), 1)", 0},
      {"log_density(generalized_pareto(1, -1), 1)", 0},
      {"log_density(generalized_pareto(1, -2), 0.5)", infinity},
      {"quantile(geometric(1), 0.9)", 0},
      {"quantile(student_t(3, 5, 2), 0.5)", 5},
      {"quantile(skew_normal(5, 2, 1), 0.25)", 5},
      {"quantile(cauchy(5, 2), 0.5)", 5},
      {"entropy(geometric(1))", 0},
  };
  for (const auto& [expression, expected] : cases) {
    EXPECT_EQ(value(expression), expected) << expression;
  }
}

TEST(Extremes, GiveTheLowerCountWhereTheCdfEqualsTheLevel) {
  EXPECT_EQ(value("quantile(bernoulli(0.9), 0.1)"), 0);
  EXPECT_EQ(value("quantile(geometric(0.5), 0.875)"), 2);
  EXPECT_EQ(value("quantile(discrete_uniform(1, 100), 0.07)"), 7);
  EXPECT_EQ(value("quantile(beta_binomial(9, 1, 1), 0.3)"), 2);
  EXPECT_EQ(value("quantile(binomial(3, 0.5), 0.875)"), 2);
  EXPECT_EQ(value("quantile(binomial(100001, 0.5), 0.5)"), 50000);
  EXPECT_EQ(value("quantile(categorical([0.7, 0.1, 0.2]), 0.8)"), 1);
}

TEST(Extremes, NeverMakeATailOrQuantileFail) {
  for (const char* family : {"gamma(a, b)", "beta(a, b)", "poisson(a)"}) {
    Formula log_cdf(fmt::format("log_cdf({}, x)", family), {"a", "b", "x"});
    Formula quantile(fmt::format("quantile({}, x)", family), {"a", "b", "x"});
    for (const double a : {1e-300, 1e-9, 1.0, 600.0, 1e20, 1e300}) {
      for (const double b : {1e-300, 1e-9, 1.0, 600.0, 1e20, 1e300}) {
        for (const double x : {1e-300, 1e-9, 0.5, 1 - 1e-15}) {
          SCOPED_TRACE(fmt::format("{} at a = {}, b = {}, x = {}", family, a, b, x));
          EXPECT_LE(log_cdf.value({a, b, x}), 0);
          EXPECT_GE(quantile.value({a, b, x}), 0);
        }
      }
    }
  }
}

TEST(Extremes, KeepTailsAndQuantilesInOrder) {
  for (const char* family :
       {"student_t(a, 0, b)", "skew_normal(0, b, a)", "skew_normal(0, b, -a)", "gev(0, b, a)",
        "gev(0, b, -a)", "generalized_pareto(b, a)", "inverse_gaussian(b, a)",
        "inverse_gamma(a, b)", "negative_binomial(b, a)", "beta_binomial(30, a, b)",
        "beta_binomial(1e7, a, b)"}) {
    Formula log_cdf(fmt::format("log_cdf({}, x)", family), {"a", "b", "x"});
    Formula quantile(fmt::format("quantile({}, x)", family), {"a", "b", "x"});
    for (const double a : {1e-30, 1e-3, 1.0, 600.0, 1e30}) {
      for (const double b : {1e-30, 1.0, 1e30}) {
        SCOPED_TRACE(fmt::format("{} at a = {}, b = {}", family, a, b));
        const auto expect_rising = [&](Formula& formula, const std::vector<double>& points) {
          double last = -infinity;
          for (const double x : points) {
            const double before = std::exchange(last, formula.value({a, b, x}));
            EXPECT_GE(last, before - 1e-12 * std::min(std::abs(before), 1e300)) << x;
          }
        };
        expect_rising(log_cdf, {-1e300, -5, -1e-300, 1e-300, 0.3, 5, 1e6, 1e300, infinity});
        expect_rising(quantile, {0, 1e-300, 1e-9, 0.4, 0.5, 0.9, 1 - 1e-15, 1});
      }
    }
  }
}

// A search may walk far towards a limit. There the value and the derivatives by b are those of the
// limit, and those by log(a) are lost in rounding, not blown up by it.
TEST(Extremes, ApproachALimitingFamily) {
  const std::vector<std::pair<std::string, std::string>> limits{
      {"negative_binomial(b, exp(a))", "poisson(b)"},
      {"student_t(exp(a), 1, b)", "normal(1, b)"},
      {"beta_binomial(20, exp(a), b*exp(a))", "binomial(20, 1/(1 + b))"},
      {"beta_binomial(9000, exp(a), 700*b*exp(a))", "binomial(9000, 1/(1 + 700*b))"},
      {"gev(1, b, exp(-a))", "gumbel(1, b)"},
      {"generalized_pareto(b, -exp(-a))", "exponential(1/b)"}};
  for (const auto& [family, limit] : limits) {
    for (const char* function : {"log_density", "log_cdf", "log_survival"}) {
      Formula near(fmt::format("{}({}, x)", function, family), {"a", "b", "x"});
      Formula there(fmt::format("{}({}, x)", function, limit), {"a", "b", "x"});
      for (const auto& at : {std::vector<double>{40, 2.5, 2}, {40, 2.5, 9}, {80, 2.5, 4}}) {
        SCOPED_TRACE(fmt::format("{} of {} at a = {}, x = {}", function, family, at[0], at[2]));
        EXPECT_NEAR(near.value(at), there.value(at), 1e-12);
        for (const int i : {0, 1}) EXPECT_NEAR(near.gradient(at)[i], there.gradient(at)[i], 1e-11);
        for (const int k : {0, 1, 4}) EXPECT_NEAR(near.hessian(at)[k], there.hessian(at)[k], 1e-10);
      }
    }
  }
}

// Both shapes are so small that gamma draws of them underflow.
TEST(Extremes, DrawFromABetaWithAllItsMassAtTheEnds) {
  double sum = 0;
  for (const double draw : draws("beta(1e-6, 3e-6)", 10'000, 3)) sum += draw;
  EXPECT_NEAR(sum / 10'000, 0.25, 0.02);
}

}  // namespace
}  // namespace thetahat::testing
