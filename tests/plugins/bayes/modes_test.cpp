// Posteriors with several modes, improper ones, and those that no normal fits.
#include "plugins/bayes/posteriors.hpp"

namespace thetahat::testing {
namespace {

const Problem sine_wave{"y ~ normal(sin(w*t), 0.3)", "['w']", "w ~ uniform(0, 8)",
                        "t = [0.7, 3.1, 4.4, 8.2, 9.5, 13.3, 14.1, 17.9, 21.6, 26.2]\n"
                        "y = [0.5, -0.2, 0.9, 0.8, 0.4, -0.9, 0.3, -1.1, 0.2, 0.6]"};

double normal_density(double x, double variance) {
  return std::exp(-x * x / variance / 2) / std::sqrt(2 * std::numbers::pi * variance);
}

// By the trapezoid rule in R, on 800,001 points.
TEST(Modes, QuadratureFindsEveryPeak) {
  const Trial wave = sine_wave.by("quadrature");
  EXPECT_NEAR(log_evidence(wave), -16.4975218356579, 1e-6);
  expect_estimate(wave, "w", 0.2965199056613, 1e-6);
  expect_error(wave, "w", 0.2498276945491, 1e-5);
  const Trial clutter = Problem{"y ~ mixture(0.5, normal(m, 0.02), normal(0, 10))", "['m']",
                                "m ~ normal(0, 10)", "y = [-7.31, -7.3, 4.2, 4.23, 11]"}
                            .by("quadrature");
  EXPECT_NEAR(log_evidence(clutter), -14.397619565559, 1e-6);
  expect_estimate(clutter, "m", -3.387616378852, 1e-6);
}

// By a grid of 4001 by 4001 points in R. Each slice of the ring has two peaks.
TEST(Modes, QuadratureFollowsARing) {
  const Trial ring = Problem{"y ~ normal(a^2 + b^2, 0.2)", "['a', 'b']",
                             "a ~ normal(0.5, 1); b ~ normal(0.2, 2)", "y = [4]"}
                         .by("quadrature");
  EXPECT_NEAR(log_evidence(ring), -2.4680394343401, 1e-6);
  expect_estimate(ring, "a", 0.6135281781968, 1e-5);
  expect_estimate(ring, "b", 0.1251736669111, 1e-5);
}

// The posterior is a mixture of two normals.
TEST(Modes, ASpikeOfThePriorIsFound) {
  const Problem problem{"y ~ normal(m, 1)", "['m']",
                        "m ~ mixture(0.5, normal(3, 0.0001), normal(3, 2))", "y = [4.5]"};
  const double spike = normal_density(1.5, 1 + 1e-8), slab = normal_density(1.5, 5);
  const Trial trial = problem.by("quadrature");
  EXPECT_NEAR(log_evidence(trial), std::log((spike + slab) / 2), 1e-7);
  expect_estimate(trial, "m", 3 + 1.2 * slab / (spike + slab), 1e-7);
  for (const char* estimator : {"nuts", "laplace"})
    expect_status(problem.by(estimator), "not_converged", "mode");
}

// The odds of the mode at -2 are exp(-4 m0 / 2.25), for a prior mean m0.
TEST(Modes, OneThatIsMissedIsNamed) {
  const auto around = [](const char* mean) {
    return Problem{"y ~ normal(m^2, 0.2)", "['m']", fmt::format("m ~ normal({}, 1.5)", mean),
                   "y = [4]"};
  };
  for (const char* estimator : {"nuts", "laplace"}) {
    expect_status(around("2").by(estimator), "not_converged", "near m = -2 was missed");
    expect_status(around("3.3").by(estimator), "ok", "is left out");
    EXPECT_THAT(around("12").by(estimator).fit().at("message"), ::testing::Not(HasSubstr("mode")));
  }
}

TEST(Modes, TheLabellingsOfAMixtureAreOneMode) {
  const Problem problem{"y ~ mixture(0.5, normal(a, 1), normal(b, 1))", "['a', 'b']",
                        "a ~ normal(0, 20); b ~ normal(0, 20)", "y = [-9, -10, -11, 9, 10, 12]"};
  expect_status(problem.by("laplace"), "ok");
  expect_status(problem.by("nuts", "chains = 1"), "ok");
}

const std::string grouped_rows =
    "g = [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3]\nhit = [0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1]\n" +
    std::string(line_data);

TEST(Modes, TheChainsOfAHierarchyAreDispersed) {
  const Problem problem{"y ~ normal(w^2*x + u[g], 0.5)", "['w', 'u', 't']",
                        "w ~ normal(0.2, 1); u ~ normal(0, t); t ~ exponential(2)", grouped_rows};
  expect_status(problem.by("nuts"), "not_converged", "R-hat");
}

TEST(Propriety, NutsGivesUpBeforeItDraws) {
  for (const Problem& problem : std::vector<Problem>{
           {"y ~ normal(a + m[g], s)", "['a', 'm', 's']", "", grouped_rows},
           {"y ~ normal(a*b*x, 1)", "['a', 'b']", "", grouped_rows},
           {"hit ~ bernoulli(inv_logit(m[g] + b*x))", "['m', 'b']", "", grouped_rows},
           {"z = x > 8; z ~ bernoulli(inv_logit(a + b*x))", "['a', 'b']", "", grouped_rows},
           {"z = x - y/2 > 2.5; z ~ bernoulli(inv_logit(a + b*x + c*y))", "['a', 'b', 'c']", "",
            grouped_rows},
           {"hit ~ bernoulli(inv_logit(a + b*(g < 3) + c*x))", "['a', 'b', 'c']", "", grouped_rows},
           {"y ~ student_t(v, x, 1)", "['v']", "", grouped_rows},
           {"y ~ normal(m, s)", "['m', 's']", "", "y = [1, 3]"},
           {"y ~ normal(a + u[g], 1)", "['a', 'u', 'm', 't']",
            "u ~ normal(m, t); t ~ exponential(1)", grouped_rows},
           {"y ~ normal(u[hit], 1)", "['u', 'm', 't']", "u ~ normal(m, t)", grouped_rows}}) {
    SCOPED_TRACE(problem.model);
    const Trial trial = problem.by("nuts");
    EXPECT_THAT(trial.fit().at("message"), HasSubstr("is improper for these data"));
    EXPECT_FALSE(std::filesystem::exists(trial.results() / "draws.csv"));
  }
}

TEST(Propriety, AnEmptyGroupAmongHundredsIsFound) {
  const Trial trial(R"toml(
    replications = 1
    data = { rows = 400, simulate = "g = row; y = if(g == 350, 0, 5)" }
    [[method]]
    model = "y ~ poisson(exp(m[g]))"
    parameters = ["m"]
    estimator = "nuts")toml");
  expect_status(trial, "no_maximum", "m[350] is improper");
}

// With three values the mean is Cauchy, and the tail of s falls as 1/s^2.
TEST(Propriety, AHeavyTailIsProper) {
  const Problem problem{"y ~ normal(m, s)", "['m', 's']", "", "y = [1, 2, 4]"};
  EXPECT_THAT(problem.by("nuts").fit().at("message"), ::testing::Not(HasSubstr("is improper")));
}

TEST(Laplace, KnowsWhenItIsFarOff) {
  expect_status(Problem{"y ~ normal(m, s)", "['m', 's']", "", "y = [1, 3]"}.by("laplace"),
                "no_maximum", "improper");
  for (const Problem& problem : std::vector<Problem>{
           {"y ~ normal(t*z[g], 10)", "['z', 't']", "z ~ normal(0, 1); t ~ half_cauchy(5)",
            "y = [28, 8, -3, 7, -1, 1, 18, 12]\ng = [0, 1, 2, 3, 4, 5, 6, 7]"},
           {"y ~ normal(if(x < k, 4, 11), 2)", "['k']", "k ~ uniform(0, 40)", line_data},
           {"x ~ poisson(r)", "['r']", "r ~ gamma(0.1, 1)", "x = [0, 0]"}}) {
    SCOPED_TRACE(problem.model);
    expect_status(problem.by("laplace"), "not_converged", "far off");
  }
  const Trial near =
      Problem{"x ~ poisson(r)", "['r']", "r ~ gamma(2, 1)", "x = [3, 4]"}.by("laplace");
  EXPECT_EQ(near.fit().at("status") + near.fit().at("message"), "ok");
}

}  // namespace
}  // namespace thetahat::testing
