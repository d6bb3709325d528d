// Optima on an edge of the parameter space. Each value is that of the limiting family, by algebra.
#include <limits>

#include "end_to_end/hard/fitting.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double chi_squared_95 = 3.841458820694124;

TEST(Edges, AFamilyReachesItsLimitAndSaysWhatThatMeans) {
  const Fits fits(columns("x = [3, 4, 3, 4, 5, 3, 4, 4]"),
                  {{"x ~ negative_binomial"},
                   {"x ~ student_t"},
                   {"x ~ negative_binomial(a, b)", "{ a = {}, b = { upper = 50 } }"}});
  fits.expect_all("boundary");
  EXPECT_THAT(fits.message(0),
              HasSubstr("size is infinite: these counts are no more spread than a Poisson"));
  EXPECT_RELATIVE(fits.number(0, "mean", "se"), std::sqrt(3.75 / 8), 1e-6);
  EXPECT_EQ(fits.number(1, "df"), inf);
  EXPECT_RELATIVE(fits.number(1, "scale"), std::sqrt(0.4375), 1e-6);
  EXPECT_EQ(fits.number(2, "b"), 50);
  EXPECT_THAT(fits.message(2), Not(HasSubstr("Poisson")));
}

TEST(Edges, ARealArgumentHasEdgesToo) {
  // The half-normal that starts at the least value.
  const Fits fits(columns("x = [0.1, 0.15, 0.2, 0.3, 0.5, 0.8, 1.1, 1.9, 2.5]"),
                  {{"x ~ skew_normal"}, {"y = -x; y ~ skew_normal"}});
  fits.expect_all("boundary");
  const double scale = std::sqrt((0.0025 + 0.01 + 0.04 + 0.16 + 0.49 + 1 + 3.24 + 5.76) / 9);
  for (const std::size_t i : {0, 1}) {
    const double sign = i == 0 ? 1 : -1;
    EXPECT_EQ(fits.number(i, "shape"), sign * inf);
    EXPECT_NEAR(fits.number(i, "location"), sign * 0.1, 1e-7);
    EXPECT_TRUE(std::isnan(fits.number(i, "location", "se")));
    EXPECT_RELATIVE(fits.number(i, "scale"), scale, 1e-6);
    EXPECT_RELATIVE(fits.number(i, "scale", "se"), scale / std::sqrt(18), 1e-4);
  }
}

TEST(Edges, TwoParametersReachALimitTogether) {
  const Fits fits(columns("x = [3, 4, 3, 4, 5, 3, 4, 4]\ny = [0, 10, 10, 0, 0, 0, 10, 0]\n"
                          "z = [0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 1.1, 5.74]"),
                  {{"x ~ beta_binomial(10, a, b)", a_b},
                   {"y ~ beta_binomial(10, a, b)", a_b},
                   {"z ~ truncated(normal(a, b), lower = 0)", a_b}});
  fits.expect_all("boundary");
  const double binomial = 3 * std::log(120) + 4 * std::log(210) + std::log(252) +
                          30 * std::log(0.375) + 50 * std::log(0.625);
  EXPECT_NEAR(fits.fit(0).number("log_likelihood"), binomial, 1e-6);
  EXPECT_EQ(fits.number(0, "a"), inf);
  EXPECT_EQ(fits.number(0, "b"), inf);
  EXPECT_THAT(fits.message(0), HasSubstr("no more spread than a binomial"));
  EXPECT_NEAR(fits.fit(1).number("log_likelihood"), 3 * std::log(0.375) + 5 * std::log(0.625),
              1e-6);
  EXPECT_EQ(fits.number(1, "a"), 0);
  EXPECT_NEAR(fits.fit(2).number("log_likelihood"), -8, 1e-5);  // the exponential of mean 1
  EXPECT_EQ(fits.number(2, "a"), -inf);
}

TEST(Edges, AnEndOfTheSupportMayBeAnExpression) {
  // The least x/u is 1, on the first row, and the greatest is 4.
  const Fits fits(columns("u = [1, 2, 3, 4, 5]\nx = [1, 8, 6, 6, 15]"),
                  {{"x ~ uniform(a - b, a + b)", a_b},
                   {"x ~ uniform(0, a*u)", R"(["a"])"},
                   {"x ~ pareto(a*u, b)", a_b}});
  fits.expect_all("boundary");
  EXPECT_RELATIVE(fits.number(0, "a"), 8, 1e-8);
  EXPECT_RELATIVE(fits.number(0, "b"), 7, 1e-8);
  EXPECT_RELATIVE(fits.number(1, "a"), 4, 1e-8);
  EXPECT_TRUE(std::isnan(fits.number(1, "a", "se")));
  const double shape = 5 / std::log(4 * 2 * 1.5 * 3);
  EXPECT_RELATIVE(fits.number(2, "a"), 1, 1e-8);
  EXPECT_RELATIVE(fits.number(2, "b"), shape, 1e-7);
  EXPECT_RELATIVE(fits.number(2, "b", "se"), shape / std::sqrt(5), 1e-5);
}

TEST(Edges, AProfileIntervalRunsFromTheEdge) {
  const Fits fits(columns("x = [0, 0, 0, 0]\nt = [3, 5, 8, 13]\nc = [1, 1, 1, 1]"),
                  {{"x ~ poisson", "", profiled},
                   {"t ~ censored(exponential(a), right = c)", R"(["a"])", profiled},
                   {"t ~ uniform(0, a)", R"(["a"])", profiled}});
  fits.expect_all("boundary");
  EXPECT_EQ(fits.number(0, "rate", "lower"), 0);
  EXPECT_RELATIVE(fits.number(0, "rate", "upper"), chi_squared_95 / 8, 1e-5);
  EXPECT_RELATIVE(fits.number(1, "a", "upper"), chi_squared_95 / 58, 1e-5);
  EXPECT_EQ(fits.number(2, "a", "lower"), 13);
  EXPECT_RELATIVE(fits.number(2, "a", "upper"), 13 * std::exp(chi_squared_95 / 8), 1e-5);
}

TEST(Edges, ALimitBeyondTheDoublesIsExtrapolated) {
  const Fits fits(
      columns("x = [1.02, 1.05, 1.1, 1.2, 1.3, 1.6, 2.2, 5, 30, 900]"),
      {{"x ~ truncated(weibull(a, b), lower = 1)", a_b}, {"x ~ pareto(1, a)", "['a']"}});
  fits.expect(0, "boundary");
  EXPECT_EQ(fits.number(0, "a"), 0);
  EXPECT_NEAR(fits.fit(0).number("log_likelihood"), fits.fit(1).number("log_likelihood"), 1e-4);
}

TEST(Edges, AProfileFollowsAnEndOfTheSupport) {
  const Fits fits(columns("u = [1, 2, 3, 4, 5]\nx = [1, 8, 6, 6, 15]"),
                  {{"x ~ uniform(0, a*u)", R"(["a"])", profiled}});
  EXPECT_RELATIVE(fits.number(0, "a", "lower"), 4, 1e-6);
  EXPECT_RELATIVE(fits.number(0, "a", "upper"), 4 * std::exp(chi_squared_95 / 10), 1e-5);
}

// The slope's interval holds 0, so a ratio to it has a piece on each side of its pole. The ends for
// the two modes are by R's uniroot.
TEST(Profiles, HoldEveryPieceOfTheirSet) {
  const Fits ratios(columns("x = [0, 1, 2, 3, 4, 5, 6, 7]\ny = [3, 1, 3, 1, 2, 4, 1, 3]"),
                    {{"y ~ normal(a + b*x, s)", a_b_s,
                      profiled + "\nderive = { root = '-a/b', square = '1/b^2' }"}});
  EXPECT_EQ(ratios.number(0, "root", "lower"), -inf);
  EXPECT_EQ(ratios.number(0, "root", "upper"), inf);
  EXPECT_THAT(ratios.message(0), HasSubstr("root is in pieces"));
  EXPECT_RELATIVE(ratios.number(0, "square", "lower"), std::pow(ratios.number(0, "b", "upper"), -2),
                  1e-4);

  const Fits crossing(columns("x = [0, 1, 2, 3, 4, 5, 6, 7]\ny = [3, 1, 3, 1, 2, 4, 1, 3]"),
                      {{"y ~ normal(b*(x - a), s)", a_b_s, profiled}});
  EXPECT_EQ(crossing.number(0, "a", "upper"), inf);
  EXPECT_RELATIVE(crossing.number(0, "b", "lower"), ratios.number(0, "b", "lower"), 1e-4);

  const Fits modes(columns("x = [-6, -5, -4, 4, 5, 5.5]"),
                   {{"x ~ cauchy(a, 1)", "['a']", profiled}});
  EXPECT_NEAR(modes.number(0, "a", "lower"), -5.969895, 1e-4);
  EXPECT_NEAR(modes.number(0, "a", "upper"), 5.877912, 1e-4);
}

TEST(Edges, TheQuantilesOfCountsAreWholeAtBothEnds) {
  const Outcome outcome = run_program({"eval", "quantile(discrete_uniform(0.5, 8.5), 0)",
                                       "quantile(discrete_uniform(0.5, 8.5), 1)"});
  EXPECT_EQ(outcome.out, "1\n8\n");
}

}  // namespace
}  // namespace thetahat::testing
