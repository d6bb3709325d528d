// Every file in configs/ runs cleanly, and says what its comments promise.
#include <gmock/gmock.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

/// Each example is run once, when it is first asked for.
const Outcome& run_example(const std::string& name, fs::path* results = nullptr) {
  static const ScratchFolder out;
  static std::map<std::string, Outcome> outcomes;
  if (!outcomes.contains(name)) {
    const std::string file = SOURCE_DIR "/configs/" + name + ".toml";
    outcomes[name] = run_program({"run", file, "--out", out.path()});
  }
  if (results != nullptr) *results = out.path() / name;
  return outcomes[name];
}

Record line_of(const std::string& example, const std::string& table, const Record& wanted) {
  fs::path results;
  run_example(example, &results);
  for (const Record& record : read_records(results / (table + ".csv"))) {
    if (std::includes(record.begin(), record.end(), wanted.begin(), wanted.end())) return record;
  }
  throw std::runtime_error("no such line in " + table + " of " + example);
}

Record estimate(const std::string& example, const std::string& method, const std::string& name) {
  return line_of(example, "estimates", {{"method", method}, {"estimand", name}});
}

void expect_within_four_errors(const Record& measure, double exact) {
  EXPECT_NEAR(measure.number("value"), exact, 4 * measure.number("mcse")) << measure.at("measure");
}

TEST(Examples, AllRunWithoutAWarning) {
  std::size_t count = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(SOURCE_DIR "/configs")) {
    if (file.path().extension() != ".toml") continue;
    const Outcome& outcome = run_example(file.path().stem());
    EXPECT_EQ(outcome.status, 0) << file.path() << '\n' << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("warning"))) << file.path();
    EXPECT_NE(outcome.out, "") << file.path();
    ++count;
  }
  EXPECT_GE(count, 8U);
}

TEST(Examples, TheCoinHasItsExactEstimates) {
  EXPECT_NEAR(estimate("coin", "MLE", "p").number("estimate"), 0.7, 1e-12);
  EXPECT_NEAR(estimate("coin", "MLE", "p").number("se"), std::sqrt(0.7 * 0.3 / 10), 1e-12);
  EXPECT_NEAR(estimate("coin", "MAP", "p").number("estimate"), 11.0 / 18, 1e-8);
}

TEST(Examples, TheLikelihoodCurveIsTheBernoulliFormula) {
  for (const char* level : {"0.1", "0.3", "0.7", "0.9"}) {
    const double p = std::stod(level);
    EXPECT_NEAR(line_of("coin_likelihood", "fits", {{"p", level}}).number("log_likelihood"),
                7 * std::log(p) + 3 * std::log1p(-p), 1e-12);
  }
}

TEST(Examples, TheHeightsHaveASumOfSquaresOf542) {
  EXPECT_NEAR(estimate("normal", "MLE", "mu").number("estimate"), 172.5, 1e-12);
  EXPECT_NEAR(estimate("normal", "MLE", "variance").number("estimate"), 542.0 / 8, 1e-10);
  EXPECT_NEAR(estimate("normal", "MLE", "variance").number("se"), 542.0 / 8 / 2, 1e-8);
  EXPECT_NEAR(estimate("normal", "sample", "variance").number("estimate"), 542.0 / 7, 1e-10);
}

TEST(Examples, TheDiceAgreeWithTheBinomialDistribution) {
  const std::map<std::string, double> exact{
      {"expected", 5.0 / 6}, {"variance", 25.0 / 36}, {"at_least_one", 4651.0 / 7776}};
  for (const auto& [name, value] : exact) {
    const Record line = estimate("dice", "simulation", name);
    EXPECT_NEAR(line.number("truth"), value, 1e-14);
    EXPECT_NEAR(line.number("estimate"), value, 4 * line.number("se"));
  }
}

TEST(Examples, TheRiskTableGivesTheSharesOfItsCounts) {
  const std::map<std::string, double> exact{{"share[low]", 60.0 / 200},
                                            {"risk[high]", 35.0 / 50},
                                            {"overall_risk", 68.0 / 200},
                                            {"high_given_risk", 35.0 / 68}};
  for (const auto& [name, value] : exact) {
    EXPECT_NEAR(estimate("bmi_risk", "joint", name).number("estimate"), value, 1e-8) << name;
  }
}

// glm(high_risk ~ ..., binomial, control = list(epsilon = 1e-14))
TEST(Examples, TheDiabetesFitsMatchR) {
  EXPECT_RELATIVE(estimate("diabetes", "bmi", "a").number("estimate"), -6.847538642, 1e-7);
  EXPECT_RELATIVE(estimate("diabetes", "bmi", "b").number("estimate"), 0.2521170221, 1e-7);
  EXPECT_RELATIVE(estimate("diabetes", "bmi", "b").number("se"), 0.02939401663, 1e-6);
  const std::string larger = "three predictors";
  EXPECT_RELATIVE(estimate("diabetes", larger, "b[s5]").number("estimate"), 1.747157366, 1e-7);
  EXPECT_NEAR(line_of("diabetes", "fits", {{"method", larger}}).number("aic"), 445.4160525, 1e-6);
}

// The sum of squares is the variance, 4, times a chi-squared with n - 1 degrees of freedom.
TEST(Examples, TheVarianceEstimatorsHaveTheirExactBiasAndError) {
  for (const int n : {5, 20}) {
    const auto measure = [n](const std::string& method, const std::string& name) {
      return line_of("bias_variance", "performance",
                     {{"n", std::to_string(n)}, {"method", method}, {"measure", name}});
    };
    expect_within_four_errors(measure("over n - 1", "bias"), 0);
    expect_within_four_errors(measure("over n", "bias"), -4.0 / n);
    expect_within_four_errors(measure("over n - 1", "mse"), 32.0 / (n - 1));
    expect_within_four_errors(measure("over n", "mse"), 16.0 * (2 * n - 1) / (n * n));
  }
}

TEST(Examples, TheQuickstartShowsTheTextbookIntervalFallingShort) {
  const auto measure = [](const std::string& method, const std::string& name) {
    return line_of("quickstart", "performance",
                   {{"n", "10"}, {"method", method}, {"estimand", "mu"}, {"measure", name}});
  };
  expect_within_four_errors(measure("gamma", "variance"), 200.0 / 10);  // mu^2 / (shape n)
  // From 4,000,000 samples in numpy, with an error of 0.0002.
  expect_within_four_errors(measure("textbook", "coverage"), 0.8312);
  EXPECT_GT(measure("gamma", "coverage").number("value"), 0.88);
}

// AIC(MASS::fitdistr(rivers, "lognormal"))
TEST(Examples, TheRiversAreRankedByAic) {
  EXPECT_NEAR(line_of("choose_family", "fits", {{"method", "lognormal"}}).number("aic"),
              1996.6509768, 1e-6);
  EXPECT_THAT(run_example("choose_family").out, ::testing::ContainsRegex("AD\ninverse gamma"));
}

// survreg(Surv(hours, failed) ~ 1), and uniroot on the profile deviance.
TEST(Examples, TheFansB10LifeMatchesR) {
  const Record b10 = estimate("lifetimes", "Weibull", "b10");
  EXPECT_RELATIVE(b10.number("estimate"), 3137.2407779, 1e-6);
  EXPECT_RELATIVE(b10.number("lower"), 1420.2465768, 1e-5);
  EXPECT_RELATIVE(b10.number("upper"), 5662.4843141, 1e-5);
}

// scipy's genextreme, with brentq on the profile deviance.
TEST(Examples, TheReturnLevelMatchesScipy) {
  const Record level = estimate("extremes", "GEV", "return_level");
  EXPECT_NEAR(level.number("estimate"), 66.75662, 1e-4);
  EXPECT_NEAR(level.number("lower"), 65.56585, 1e-3);
  EXPECT_NEAR(level.number("upper"), 72.32744, 1e-3);
}

// The EM algorithm in numpy, run until it stood still.
TEST(Examples, TheGeyserHasTwoKindsOfWait) {
  EXPECT_NEAR(estimate("mixture", "two normals", "share_short").number("estimate"), 0.360886, 1e-5);
  EXPECT_NEAR(estimate("mixture", "two normals", "long").number("estimate"), 80.09107, 1e-4);
}

// nls(rate ~ Vm*conc/(K + conc), Puromycin, subset = state == "treated")
TEST(Examples, TheEnzymeCurveMatchesR) {
  const auto treated = [](const std::string& name) {
    return line_of("enzyme", "estimates", {{"state", "treated"}, {"estimand", name}});
  };
  EXPECT_RELATIVE(treated("top_rate").number("estimate"), 212.6837431, 1e-6);
  EXPECT_RELATIVE(treated("half_at").number("estimate"), 0.06412128159, 1e-6);
  EXPECT_RELATIVE(treated("half_at").number("se"), 0.008280949534, 1e-5);
}

TEST(Examples, NaiveBayesLeadsAndThenFallsBehind) {
  const auto lead = [](const std::string& n) {
    return line_of("learning_curves", "comparisons", {{"n", n}, {"measure", "zero_one"}})
        .number("difference");
  };
  EXPECT_GT(lead("20"), 0);
  EXPECT_LT(lead("400"), 0);
}

TEST(Examples, TheRisksAreThoseOfTheirFormulas) {
  const Record risk = line_of("optimism", "risk", {{"useless", "10"}});
  EXPECT_NEAR(risk.number("test"), (1 + 1.0 / 40) * 38 / 27, 4 * risk.number("mcse"));
  EXPECT_NEAR(risk.number("train"), 28.0 / 40, 0.025);
  expect_within_four_errors(
      line_of("bayes_risk", "performance",
              {{"theta", "3"}, {"method", "posterior mean"}, {"measure", "mse"}}),
      13.0 / 25);
  const auto log_loss = [](const std::string& method) {
    return line_of("density", "risk", {{"method", method}}).number("test");
  };
  EXPECT_LT(log_loss("two normals"), log_loss("kernel"));
  EXPECT_LT(log_loss("kernel"), log_loss("normal"));
}

TEST(Examples, ThePosteriorsAreRight) {
  EXPECT_NEAR(estimate("coin", "posterior", "p").number("estimate"), 0.6, 1e-12);
  for (const char* method : {"exact", "quadrature", "Laplace"})
    EXPECT_NEAR(estimate("first_posterior", method, "theta").number("estimate"), 0.5, 1e-7);
  expect_within_four_errors(
      line_of("calibration", "performance", {{"method", "NUTS"}, {"measure", "coverage"}}), 0.8);
}

// Sums of binomial probabilities over the counts whose interval holds 0.2.
TEST(Examples, TheBinomialIntervalsHaveTheirExactCoverage) {
  const auto coverage = [](const std::string& method, const std::string& n) {
    return line_of("binomial_intervals", "performance",
                   {{"n", n}, {"method", method}, {"measure", "coverage"}});
  };
  expect_within_four_errors(coverage("Wald", "30"), 0.94633);
  expect_within_four_errors(coverage("Wald", "98"), 0.92810);
  expect_within_four_errors(coverage("Wilson", "30"), 0.96386);
  expect_within_four_errors(coverage("Agresti-Coull", "10"), 0.96721);
  expect_within_four_errors(coverage("Jeffreys", "30"), 0.93020);
}

// The risk is d - (d - 2)^2 E(1/X), for X a chi-squared with d degrees of freedom and the squared
// distance as its noncentrality (scipy's ncx2.expect).
TEST(Examples, JamesAndSteinHaveTheirExactRisk) {
  const auto risk = [](const std::string& method, const std::string& distance) {
    return line_of("james_stein", "performance",
                   {{"distance", distance}, {"method", method}, {"measure", "squared_distance"}});
  };
  expect_within_four_errors(risk("MLE", "3"), 5);
  expect_within_four_errors(risk("James-Stein", "0"), 2);
  expect_within_four_errors(risk("James-Stein", "3"), 4.13106);
  EXPECT_LT(risk("positive part", "0").number("value"), 1.5);
}

TEST(Examples, TheWeibullShapeIsBiasedUntilCorrected) {
  const auto bias = [](const std::string& estimand) {
    return line_of("weibull_bias", "performance",
                   {{"n", "10"}, {"estimand", estimand}, {"measure", "relative_bias"}});
  };
  expect_within_four_errors(bias("shape"), (10 - 0.68) / (10 - 2) - 1);
  expect_within_four_errors(bias("corrected"), 0);
}

// For the shape a, n times the bound is a/(a trigamma(a) - 1), and n times the variance of the
// moment estimate tends to 2a(a + 1).
TEST(Examples, OnlyTheMleReachesTheBound) {
  const auto efficiency = [](const std::string& method) {
    return line_of(
        "efficiency", "performance",
        {{"n", "1600"}, {"method", method}, {"estimand", "shape"}, {"measure", "efficiency"}});
  };
  expect_within_four_errors(efficiency("MLE"), 1);
  expect_within_four_errors(efficiency("moments"), 6.89969 / 12);
}

// From R's power.t.test and integrate.
TEST(Examples, OfTestsAndStagesHaveTheirKnownAnswers) {
  const Record clinics = line_of("trial_size", "solutions", {{"effect", "0.31"}});
  EXPECT_LE(clinics.number("lower"), 40);
  EXPECT_GE(clinics.number("upper"), 40);
  const auto measure = [](const char* example, const char* method, const char* estimand,
                          const char* name, Record more = {}) {
    more.insert({{"method", method}, {"estimand", estimand}, {"measure", name}});
    return line_of(example, "performance", more);
  };
  expect_within_four_errors(
      measure("student_welch", "Student", "test", "rejection", {{"ratio", "2"}}), 0.1825139);
  expect_within_four_errors(measure("propensity_weights", "stacked", "effect", "coverage"), 0.95);
  EXPECT_GT(measure("propensity_weights", "weights as known", "effect", "coverage").number("value"),
            0.98);
  expect_within_four_errors(measure("imputation", "complete cases", "mu", "bias"), -0.2553962);
  expect_within_four_errors(measure("imputation", "imputed", "mu", "bias"), 0);
}

}  // namespace
}  // namespace thetahat::testing
