// Links that leave their argument's domain, round to its ends, or meet a dose of 0.
#include "end_to_end/hard/fitting.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// R's optimize and uniroot, along the edge and inside it. The Poisson's slope is 22/10.
TEST(Links, MayEndOnTheEdgeOfADomain) {
  const Fits fits(columns("x = [0, 1, 2, 3, 4]\nk = [4, 8, 13, 18, 20]\nc = [0, 0, 3, 7, 12]"),
                  {{"k ~ binomial(20, exp(a + b*x))", a_b, profiled},
                   {"c ~ poisson(a + b*x)", a_b},
                   {"c ~ poisson(1000*(a + b*(x + 2000)))", a_b}});
  fits.expect_all("boundary");
  EXPECT_THAT(fits.message(0), HasSubstr("the p of binomial at an end of its domain"));
  EXPECT_RELATIVE(fits.number(0, "b"), 0.2781577363, 1e-7);
  EXPECT_RELATIVE(fits.number(0, "b", "lower"), 0.1959467755, 1e-5);
  EXPECT_RELATIVE(fits.number(0, "b", "upper"), 0.3823519392, 1e-5);
  EXPECT_TRUE(std::isnan(fits.number(0, "a", "se")));
  EXPECT_RELATIVE(fits.number(1, "b"), 2.2, 1e-7);
  EXPECT_RELATIVE(fits.number(2, "b"), 0.0022, 1e-7);
}

TEST(Links, OnAnEdgeHideNoOtherFault) {
  const Fits fits(columns("x = [0, 1, 2, 3, 4]\nk = [0, 8, 13, 18, 20]"),
                  {{"k ~ binomial(20, exp(a + b*x + s*(x == 0)))", a_b_s},
                   {"k ~ binomial(20, exp(a + b*x + s*2*x))", a_b_s},
                   {"y = x > 2; y ~ bernoulli(0.5 + atan(a + b*x)/pi)", a_b}});
  fits.expect(0, "no_maximum");
  fits.expect(1, "not_identified");
  fits.expect(2, "no_maximum");
}

// R's optim, with pnorm and plogis on the log scale. One failure lies over 100 sds up the curve.
TEST(Links, KeepTheirLogarithmsWhereTheyRound) {
  const Fits fits("[data]\nweights = 'n'\n" +
                      columns("x = [-1, -1, 0, 0, 1, 1, 60]\ny = [0, 1, 0, 1, 0, 1, 0]\n"
                              "n = [586000, 14000, 300000, 300000, 14000, 586000, 1]"),
                  {{"y ~ bernoulli(cdf(normal(0, 1), a + b*x))", a_b},
                   {"y ~ binomial(1, 1 - cdf(normal(0, 1), -a - b*x))", a_b},
                   {"y ~ bernoulli(cdf(normal(a, 1/b), x))", a_b},
                   {"y ~ bernoulli(1/(1 + exp(-a - b*x)))", a_b},
                   {"y ~ bernoulli(cdf(logistic(0, 1), a + b*x))", a_b},
                   {"y ~ bernoulli(exp(-exp(-a - b*x)))", a_b},
                   {"z = 1 - y; z ~ bernoulli(1 - exp(-exp(-a - b*x)))", a_b}});
  fits.expect_all("ok");
  for (std::size_t i = 0; i < 5; ++i)
    EXPECT_RELATIVE(fits.number(i, "b"), i < 3 ? 1.946797592 : 3.732070717, 1e-6) << i;
  EXPECT_RELATIVE(fits.number(5, "b"), fits.number(6, "b"), 1e-7);
}

// R's optim for the curve; and its glm without the rows at 0, which add nothing.
TEST(Links, KeepTheirDerivativesAtADoseOfZero) {
  std::vector<Candidate> candidates;
  for (const char* curve : {"1/(1 + (k/d)^h)", "(1 - 1/(1 + (d/k)^h))",
                            "inv_logit(h*(log(d) - log(k)))", "1/(1 + exp(-h*log(d/k)))"}) {
    candidates.push_back({fmt::format("y ~ normal(a + b*{}, s)", curve),
                          "{ a = {}, b = {}, k = { lower = 0 }, h = { lower = 0 }, s = {} }"});
  }
  for (const char* link : {"inv_logit(t)", "cdf(normal(0, 1), t)", "1 - exp(-exp(t))"}) {
    candidates.push_back({fmt::format("t = a + b*log(d); p = {}; n ~ binomial(20, p)", link), a_b,
                          "derive = { average = 'mean(p)' }"});
  }
  const Fits fits(columns("d = [0, 0, 1, 3, 10, 30, 100, 300]\ny = [4, 6, 9, 21, 47, 71, 88, 93]\n"
                          "n = [0, 0, 1, 4, 9, 15, 18, 20]"),
                  candidates);
  fits.expect_all("ok");
  for (std::size_t i = 0; i < 4; ++i) EXPECT_RELATIVE(fits.number(i, "h"), 1.118422513, 1e-6) << i;
  const std::vector<double> slopes{1.156891143, 0.6680444803, 0.7212868695};
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    EXPECT_RELATIVE(fits.number(4 + i, "b"), slopes[i], 1e-6) << i;
    EXPECT_GT(fits.number(4 + i, "average", "se"), 0) << i;
  }
}

TEST(Separation, NamesOnlyTheUsersParametersThatRunOff) {
  const Fits fits(columns("x = [0, 0, 0, 0, 1, 1, 1]\ny = [0, 1, 1, 0, 1, 1, 1]"),
                  {{"y ~ bernoulli(inv_logit(base + gain*x))", R"(["base", "gain"])"},
                   {"y ~ bernoulli(inv_logit(base + gain*(1 - x)))", R"(["base", "gain"])"},
                   {"y ~ bernoulli(inv_logit(base + gain*(x - 3/7)))", R"(["base", "gain"])"}});
  fits.expect_all("no_maximum");
  EXPECT_THAT(fits.message(0), HasSubstr("as gain runs off"));
  for (const std::size_t i : {1, 2}) EXPECT_THAT(fits.message(i), HasSubstr("base and gain run"));
}

TEST(Separation, UnderALossIsNotMendedByAPrior) {
  const Fits fits(columns("x = [-2, -1, 1, 2]\ny = [-1, -1, 1, 1]"),
                  {{"f = b*x", R"(["b"])", "estimator = 'erm'\nloss = 'exp(-y*f)'"}});
  EXPECT_THAT(fits.message(0), HasSubstr("add a penalty"));
  EXPECT_THAT(fits.message(0), Not(HasSubstr("prior")));
}

}  // namespace
}  // namespace thetahat::testing
