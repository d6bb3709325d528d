// Ordinary optima that are hard to reach. Each is checked against the same likelihood in an easy
// form: from a start at the truth, or with the covariate's origin moved.
#include <array>

#include "end_to_end/hard/fitting.hpp"

namespace thetahat::testing {
namespace {

void expect_same(const Fits& fits, std::size_t i, std::size_t easy, const std::string& estimand) {
  EXPECT_NEAR(fits.fit(i).number("log_likelihood"), fits.fit(easy).number("log_likelihood"), 1e-6)
      << i;
  EXPECT_RELATIVE(fits.number(i, estimand), fits.number(easy, estimand), 1e-6) << i;
  EXPECT_RELATIVE(fits.number(i, estimand, "se"), fits.number(easy, estimand, "se"), 1e-5) << i;
}

TEST(Searches, AnInflectionIsNoOptimum) {
  const std::string model = "x ~ censored(skew_normal(a, b, k), right = c)";
  const Fits fits(simulated(400, "y ~ skew_normal(10, 2, 3); x = min(y, 12); c = y > 12"),
                  {{model, "{ a = { start = 10 }, b = { start = 2 }, k = { start = 3 } }"},
                   {model, R"(["a", "b", "k"])"},
                   {model, "{ a = {}, b = {}, k = { start = 0 } }"}});
  fits.expect_all("ok");
  expect_same(fits, 1, 0, "k");
  expect_same(fits, 2, 0, "k");
}

TEST(Searches, AStrongCovariateDoesNotMisleadAShape) {
  for (const auto& [family, shape] : {std::pair("gev", 0.1), std::pair("skew_normal", 3.0)}) {
    const std::string model = fmt::format("x ~ {}(a + b*u, s, k)", family);
    const Fits fits(
        simulated(200, fmt::format("u ~ uniform(0, 10); x ~ {}(1 + 10*u, 1, {})", family, shape)),
        {{model, fmt::format("{{ a.start = 1, b.start = 10, s.start = 1, k.start = {} }}", shape)},
         {model, R"(["a", "b", "s", "k"])"}});
    fits.expect_all("ok");
    expect_same(fits, 1, 0, "k");
  }
}

TEST(Searches, AStartOnAPlateauIsLeft) {
  for (const char* model : {"y ~ bernoulli(cdf(normal(0, 1), a + b*u))",
                            "y ~ poisson(exp(a + b*u))", "u ~ gumbel(a, b)"}) {
    const Fits fits(simulated(50, "u ~ normal(0, 1); y ~ bernoulli(inv_logit(u))"),
                    {{model, a_b}, {model, "{ a.start = 500, b.start = 1e-3 }"}});
    fits.expect_all("ok");
    expect_same(fits, 1, 0, "b");
  }
}

TEST(Searches, AStartOnACliffLeadsToNoFalseEdge) {
  for (int rows = 20; rows < 60; rows += 4) {
    const Fits fits(simulated(rows, "u ~ normal(0, 1)"),
                    {{"u ~ gumbel(a, b)", a_b},
                     {"u ~ gumbel(a, b)", "{ a.start = 500, b.start = 1e-3 }"},
                     {"u ~ gumbel(a, b)", "{ a.start = 0.2, b.start = 0.01 }"}});
    fits.expect_all("ok");
    for (const std::size_t i : {1, 2}) expect_same(fits, i, 0, "b");
  }
}

TEST(Searches, UnixTimeCostsNoTermOfAPolynomial) {
  const std::string data = simulated(60,
                                     "z = row - 2*floor(row/2); y ~ poisson(exp(1 + 0.02*row + "
                                     "0.01*z*row)); time = 1.7e9 + row; early = row");
  const std::vector<std::array<std::string, 3>> models{
      {"y ~ poisson(exp(a + b*t + c*t^2))", R"(["a", "b", "c"])", "c"},
      {"y ~ normal(a + b*t + c*z + d*z*t, s)", R"(["a", "b", "c", "d", "s"])", "d"},
      {"y ~ gumbel(a[z] + b*t, s)", a_b_s, "b"},
      {"y ~ normal(a[z] + b[z]*t, s)", a_b_s, "b[1]"},
      {"y ~ normal(a + b*t, exp(c + d*t))", R"(["a", "b", "c", "d"])", "d"}};
  for (const auto& [model, parameters, highest] : models) {
    const Fits fits(data,
                    {{"t = early; " + model, parameters}, {"t = time; " + model, parameters}});
    fits.expect_all("ok");
    expect_same(fits, 1, 0, highest);
  }
}

TEST(Searches, CentringGivesBackTheCoefficientsAsWritten) {
  // y = 1 + 2 t + 3 t^2 + 4 z + 5 z t exactly, so with a known sd that is the fit.
  const Fits fits(
      simulated(12, "t = 10 + row; z = row - 3*floor(row/3); y = 1 + 2*t + 3*t^2 + 4*z + 5*z*t"),
      {{"y ~ normal(b[0] + b[1]*t + b[2]*t^2 + b[3]*z + b[4]*z*t, 1)", R"(["b"])"},
       {"y ~ normal(a[z] + b[z]*t + c*t^2, 1)", R"(["a", "b", "c"])"}});
  fits.expect_all("ok");
  for (int k = 0; k < 5; ++k) EXPECT_NEAR(fits.number(0, fmt::format("b[{}]", k)), k + 1, 1e-7);
  EXPECT_NEAR(fits.number(1, "a[2]"), 9, 1e-7);
  EXPECT_NEAR(fits.number(1, "b[2]"), 12, 1e-7);
}

}  // namespace
}  // namespace thetahat::testing
