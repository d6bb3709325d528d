// What the parametric bootstrap draws, holds fixed and leaves alone. With 20,000 resamples a
// standard error has a Monte Carlo error of about 0.5%.
#include "end_to_end/intervals/sample.hpp"

namespace thetahat::testing {
namespace {

Trial parametric(const std::string& model, const std::string& parameters,
                 const std::string& derive = "") {
  return fit_sample("", fmt::format("model = '{}'\nparameters = [{}]\nderive = {{ {} }}\n"
                                    "interval = {{ name = 'parametric', resamples = 20_000 }}",
                                    model, parameters, derive));
}

// x is b*y plus noise, with y drawn too, so its mean has the variance (100 b^2 + 1)/12.
TEST(ParametricBootstrap, DrawsInTheOrderOfDependence) {
  const auto fit = [](const char* model) {
    return parametric(model, "'b', 'm'", "average = 'mean(x)'");
  };
  const Trial backward = fit("x ~ normal(b*y, 1); y ~ normal(m, 10)");
  const double b = backward.estimate("b").number("estimate");
  EXPECT_RELATIVE(backward.estimate("average").number("se"), std::sqrt((100 * b * b + 1) / 12),
                  0.02);
  EXPECT_RELATIVE(backward.estimate("b").number("se"),
                  fit("y ~ normal(m, 10); x ~ normal(b*y, 1)").estimate("b").number("se"), 1e-6);
}

// The counts y sum to 93, and w to 19, so the redrawn share is binomial(112, 19/112)/112.
TEST(ParametricBootstrap, KeepsATotalThatIsMadeFromTheOutcome) {
  const Trial trial = parametric("w ~ binomial(w + y, p)", "'p'",
                                 "share = 'sum(w)/sum(y + w)', odds = 'sum(w)/sum(y)'");
  for (const char* name : {"p", "share"})
    EXPECT_RELATIVE(trial.estimate(name).number("se"), std::sqrt(19.0 * 93 / 112) / 112, 0.02);
  EXPECT_EQ(trial.estimate("odds").at("se"), "");
}

// The sd of a lognormal is exp(m + s^2/2) sqrt(exp(s^2) - 1).
TEST(ParametricBootstrap, RedrawsAColumnThatTheOutcomeDetermines) {
  const Trial trial = parametric("z = log(x); z ~ normal(m, 0.5)", "'m'", "average = 'mean(x)'");
  const double m = trial.estimate("m").number("estimate");
  EXPECT_RELATIVE(trial.estimate("average").number("se"),
                  std::exp(m + 0.125) * std::sqrt(std::expm1(0.25) / 12), 0.02);
}

TEST(ParametricBootstrap, GivesNothingToWhatReadsAColumnThatItCannotRedraw) {
  const Trial trial = parametric(
      "change = t - x; change ~ normal(b*x, 2)", "'b'",
      "at_mean = 'b*mean(x)', after = 'mean(t)', other = 'b*mean(y)', fixed = 'mean(x)'");
  EXPECT_RELATIVE(trial.estimate("at_mean").number("se"), 1.625 * trial.estimate("b").number("se"),
                  1e-9);
  for (const char* name : {"after", "other", "fixed"}) {
    const Record estimate = trial.estimate(name);
    EXPECT_EQ(estimate.at("se") + estimate.at("lower") + estimate.at("upper"), "") << name;
  }
  EXPECT_THAT(trial.fit().at("message"), ::testing::HasSubstr("after, other and fixed"));
}

TEST(ParametricBootstrap, RefusesAModelThatIsNoRecipeForData) {
  for (const auto& [model, reason] :
       {std::pair("x ~ normal(b*t, 1); t ~ normal(b*x, 1)", "depend on one another"),
        {"x ~ normal(b, 1); x ~ normal(b, 2)", "two distributions"},
        {"big = x > 1; big ~ bernoulli(inv_logit(b)); t ~ normal(b*x, 1)", "is made from"},
        {"w ~ binomial(w + y, inv_logit(b*y))", "a part of a total"}}) {
    const Outcome outcome = parametric(model, "'b'").outcome;
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(reason));
  }
}

}  // namespace
}  // namespace thetahat::testing
