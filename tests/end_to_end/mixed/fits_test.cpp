// Unless a test says otherwise, its values are from R's lme4 2.0.6, lmerTest 3.2.1 and pbkrtest
// 0.5.5, with glmer's tolPwrss at 1e-12.
#include "end_to_end/mixed/sleep.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;

TEST(MixedFit, RemlHasSatterthwaitesDegreesOfFreedom) {
  const Trial trial(unbalanced + slopes + by_reml);
  EXPECT_NEAR(trial.fit().number("objective"), 618.764031, 1e-5);
  EXPECT_RELATIVE(trial.estimate("b").number("estimate"), 5.75449288, 1e-5);
  EXPECT_RELATIVE(trial.estimate("b").number("se"), 1.18943527, 1e-4);
  EXPECT_RELATIVE(trial.estimate("b").number("df"), 13.6025200, 1e-3);
  EXPECT_RELATIVE(trial.estimate("b").number("p_value"), 2.85232893e-4, 1e-2);
  EXPECT_RELATIVE(trial.estimate("S[0,1]").number("estimate"), -28.7137249, 1e-3);

  const Record effect = trial.one("effects", {{"effect", "u[309]"}});
  EXPECT_RELATIVE(effect.number("estimate"), -49.91022057, 1e-4);
  EXPECT_RELATIVE(effect.number("sd"), 9.62697462, 1e-4);
  EXPECT_THAT(trial.outcome.out, ::testing::ContainsRegex("u +18 +750.6"));
  EXPECT_THAT(trial.outcome.out, ::testing::ContainsRegex("residual. +338.6"));
  EXPECT_TRUE(exists(trial.results() / "plots/effects.svg"));
}

TEST(MixedFit, RemlTakesKenwardAndRogersCorrection) {
  const Trial trial(unbalanced + slopes + "estimator = { name = 'reml', df = 'kenward_roger' }");
  EXPECT_RELATIVE(trial.estimate("b").number("se"), 1.20304279, 1e-4);
  EXPECT_RELATIVE(trial.estimate("b").number("df"), 15.1336334, 1e-3);
}

TEST(MixedFit, ProfilesTheMarginalLikelihood) {
  const Trial trial(unbalanced + intercepts + "interval = 'profile'");
  EXPECT_NEAR(trial.fit().number("log_likelihood"), -629.223914, 1e-5);
  EXPECT_RELATIVE(trial.estimate("tau").number("lower"), 18.81744452, 1e-3);
  EXPECT_RELATIVE(trial.estimate("tau").number("upper"), 38.73254405, 1e-3);
  EXPECT_RELATIVE(trial.estimate("b").number("lower"), 3.47316691, 1e-3);
}

TEST(MixedFit, TakesCrossedAndNestedEffects) {
  const std::string subjects = "u[subject] ~ normal(0, tau); ";
  EXPECT_NEAR(
      log_likelihood_of(unbalanced +
                        method_of(subjects + "w[days] ~ normal(0, rho); "
                                             "reaction ~ normal(a + u[subject] + w[days], s)",
                                  "['a', 'tau', 'rho', 's']")),
      -636.529939, 1e-5);
  EXPECT_NEAR(
      log_likelihood_of(
          unbalanced +
          method_of(subjects + "late = days > 4; w[subject, late] ~ normal(0, rho); "
                               "reaction ~ normal(a + b*days + u[subject] + w[subject, late], s)",
                    "['a', 'b', 'tau', 'rho', 's']")),
      -623.857285, 1e-5);
  const Trial crossed(sleep_study +
                      method_of(subjects + "w[days] ~ normal(0, rho); slow = reaction > 290; "
                                           "slow ~ bernoulli(inv_logit(a + u[subject] + w[days]))",
                                "['a', 'tau', 'rho']"));
  EXPECT_NEAR(crossed.fit().number("log_likelihood"), -87.8281974, 1e-4);
  EXPECT_THAT(crossed.fit().at("message"), HasSubstr("Laplace"));
}

TEST(MixedFit, IntegratesBinaryOutcomesByQuadratureUnlessLaplaceIsChosen) {
  const Trial trial(sleep_study + binary);
  EXPECT_NEAR(trial.fit().number("log_likelihood"), -75.2193507, 3e-4);
  EXPECT_RELATIVE(trial.estimate("tau").number("estimate"), 2.8973504, 1e-3);
  EXPECT_RELATIVE(trial.estimate("b").number("se"), 0.134095624, 2e-3);
  EXPECT_NEAR(log_likelihood_of(sleep_study + binary + "integrate = 25"), -75.2193507, 1e-5);
  EXPECT_NEAR(log_likelihood_of(sleep_study + binary + "integrate = 'laplace'"), -75.5278316, 1e-5);
}

// An effect inside exp and log makes the same model, but no linear one.
TEST(MixedFit, TheGeneralIntegralAgreesWithTheLinearOne) {
  EXPECT_NEAR(log_likelihood_of(unbalanced +
                                method_of("u[subject] ~ lognormal(0, tau); "
                                          "reaction ~ normal(a + b*days + 100*log(u[subject]), s)",
                                          "['a', 'b', 'tau', 's']")),
              -629.223914, 1e-3);
}

// With one row in each level, a gamma effect makes a negative binomial, and a class a mixture.
TEST(MixedFit, TakesOtherFamiliesAndLatentClasses) {
  const std::string counts = "[data.columns]\ny = [0, 1, 1, 2, 0, 3, 9, 12, 8, 1, 15, 2]\n";
  EXPECT_NEAR(
      log_likelihood_of(
          counts + method_of("i = row; u[i] ~ gamma(k, k); y ~ poisson(m*u[i])", "['m', 'k']")),
      log_likelihood_of(counts + method_of("y ~ negative_binomial(m, k)", "['m', 'k']")), 1e-3);
  EXPECT_NEAR(
      log_likelihood_of(counts +
                        method_of("i = row; z[i] ~ bernoulli(w); y ~ poisson(exp(a + b*z[i]))",
                                  "['a', 'b', 'w']")),
      log_likelihood_of(counts + method_of("y ~ mixture([w, 1 - w], poisson(m), poisson(n))",
                                           "{ m = {}, n = {}, w = { lower = 0, upper = 1 } }")),
      1e-6);
}

// The groups have one mean, so the fit is that of a plain sample: 2, with an error of sqrt(0.75/8).
TEST(MixedFit, AVarianceOfZeroIsABoundaryThatKeepsTheCoefficientsErrors) {
  const Trial trial(
      "[data.columns]\ny = [1, 3, 2, 2, 3, 1, 1, 3]\ng = [1, 1, 2, 2, 3, 3, 4, 4]\n" +
      method_of("u[g] ~ normal(0, tau); y ~ normal(m + u[g], s)", "['m', 'tau', 's']"));
  EXPECT_EQ(trial.fit().at("status"), "boundary");
  EXPECT_EQ(trial.estimate("tau").number("estimate"), 0);
  EXPECT_RELATIVE(trial.estimate("m").number("se"), std::sqrt(0.75 / 8), 1e-4);
}

// Nine rows in each group repeat one pattern, so that no effect helps.
TEST(MixedFit, ACovarianceOfZeroIsABoundary) {
  const std::string data =
      "[data]\nrows = 54\nsimulate = 'g = floor(row/9); x = row - 9*g; y = x == 2 or x == 5 or x > "
      "6'\n";
  const Trial trial(data + method_of("(u[g], v[g]) ~ multivariate_normal(0, S); "
                                     "y ~ bernoulli(inv_logit(a + b*x + u[g] + v[g]*x))",
                                     "['a', 'b', 'S']"));
  EXPECT_EQ(trial.fit().at("status"), "boundary") << trial.fit().at("message");
  EXPECT_NEAR(
      trial.fit().number("log_likelihood"),
      log_likelihood_of(data + method_of("y ~ bernoulli(inv_logit(a + b*x))", "['a', 'b']")), 1e-6);
}

}  // namespace
}  // namespace thetahat::testing
