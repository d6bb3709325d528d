// Models with several optima, fitted without starts. tests/end_to_end/search has random ones.
#include "end_to_end/hard/fitting.hpp"

namespace thetahat::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// Under cauchy(m, 1), R's optimize finds the highest maximum at 40.0974, and another at 1.1249.
const std::string two_clumps = columns("x = [-25, -0.4, 1.5, 12, 39.7, 40.1, 40.7]");
const std::string cauchy = "x ~ cauchy(m, 1)";

/// Tree 1 of R's Orange.
const std::string orange = columns(
    "age = [118, 484, 664, 1004, 1231, 1372, 1582]\ngirth = [30, 58, 87, 115, 120, 142, 145]");
const std::string logistic_curve = "girth ~ normal(top/(1 + exp((middle - age)/span)), s)";

double evaluations(const Fits& fits, std::size_t i) { return fits.fit(i).number("evaluations"); }

TEST(BestOptimum, IsFoundFromAnyStartUnlessOneSearchIsAskedFor) {
  const Fits fits(two_clumps, {{cauchy, "['m']"},
                               {cauchy, "{ m.start = 0 }"},
                               {cauchy, "['m']", "starts = 30"},
                               {cauchy, "['m']", "optimizer = 'nelder_mead'"},
                               {cauchy, "{ m.start = 0 }", "starts = 1"},
                               {cauchy, "{ m.start = 0 }",
                                "optimizer = { name = 'newton', max_iterations = 99 }"}});
  fits.expect_all("ok");
  for (const std::size_t i : {0, 1, 2, 3}) EXPECT_NEAR(fits.number(i, "m"), 40.0974, 1e-3) << i;
  for (const std::size_t i : {4, 5}) EXPECT_NEAR(fits.number(i, "m"), 1.1249, 1e-3) << i;
  EXPECT_EQ(fits.message(0), "");
  EXPECT_THAT(fits.message(1), HasSubstr("the given start led to a worse optimum"));
  EXPECT_EQ(fits.message(4), "");
  EXPECT_THAT(fits.message(5), HasSubstr("the optimum is local"));
}

TEST(BestOptimum, MentionsARivalButNoSymmetricCopy) {
  const Fits fits(columns("x = [-8.2, -8, -7.8, 7.8, 8, 8.2]"),
                  {{cauchy, "['m']"}, {"x ~ normal(0, m^2)", "['m']"}});
  fits.expect_all("ok");
  EXPECT_THAT(fits.message(0), HasSubstr("another optimum, where m is"));
  EXPECT_EQ(fits.message(1), "");
}

TEST(BestOptimum, NeedsOneSearchWhereThatCanBeShown) {
  const std::vector<Candidate> once{
      {"y ~ bernoulli(inv_logit(a + b*u))", a_b},
      {"y ~ bernoulli(cdf(normal(0, 1), a + b*u))", a_b},
      {"y ~ bernoulli(1 - exp(-exp(a + b*u)))", a_b},
      {"y ~ poisson(a*t*exp(b*u))", "{ a.lower = 0, b = {} }"},
      {"t ~ gamma(s, s/exp(a + b*u))", a_b_s},
      {"t ~ censored(weibull(s, exp(a + b*u)), right = y)", a_b_s},
      {"u ~ normal(a[y], s[y])", "['a', 's']"},
      {"y ~ bernoulli(inv_logit(a + b*u))", a_b, "estimator = 'map'\nprior = 'b ~ normal(0, 1)'"},
      {"f = a + b*u", a_b,
       "estimator = 'erm'\nloss = 'log1p(exp(-(2*y - 1)*f))'\npenalty = '0.01*abs(b)'"}};
  const std::vector<Candidate> several{
      {"y ~ bernoulli(cdf(cauchy(0, 1), a + b*u))", a_b},
      {"y ~ bernoulli(0.1 + 0.9*inv_logit(a + b*u))", a_b},
      {"u ~ normal(a, s[y])", "['a', 's']"},
      {"u ~ normal(a, s)", "['a', 's']", "estimator = 'map'\nprior = 'a ~ normal(3, 1)'"},
      {"f = a + b*u", a_b, "estimator = 'erm'\nloss = 'log1p((t - f)^2)'"}};
  for (const bool is_once : {true, false}) {
    std::vector<Candidate> pairs;
    for (const Candidate& candidate : is_once ? once : several) {
      pairs.insert(pairs.end(), 2, candidate);
      pairs.back().further += "\nstarts = 1";
    }
    const Fits fits(simulated(60, "u ~ normal(0, 1); y ~ bernoulli(inv_logit(u)); t ~ gamma(2, 1)"),
                    pairs);
    for (std::size_t i = 0; i < pairs.size(); i += 2)
      EXPECT_EQ(evaluations(fits, i) == evaluations(fits, i + 1), is_once) << pairs[i].model;
  }
}

/// R's nls with SSlogis.
TEST(BestOptimum, OfACurveNeedsNoStartInAnyUnits) {
  const std::string parameters = "['top', 'middle', 'span', 's']";
  const std::string moved =
      "g = girth/1e9; g ~ normal(top/(1 + exp((middle - 1e9 - 86400*age)/span)), s)";
  const Fits fits(orange, {{logistic_curve, parameters},
                           {logistic_curve, parameters, "estimator = 'least_squares'"},
                           {moved, parameters},
                           {moved, parameters, "estimator = 'least_squares'"}});
  fits.expect_all("ok");
  for (const std::size_t i : {0, 1}) EXPECT_RELATIVE(fits.number(i, "span"), 362.5724, 1e-5);
  for (const std::size_t i : {2, 3})
    EXPECT_RELATIVE(fits.number(i, "span"), 362.5724 * 86400, 1e-5);
}

TEST(BestOptimum, DoesNotBlameTheDataForAPoorStart) {
  const Fits fits(
      orange, {{logistic_curve, "{ top.start = 90, middle.start = -2000, span.start = 1, s = {} }",
                "starts = 1"},
               {"girth ~ normal(a*b*age, s)", a_b_s}});
  EXPECT_THAT(fits.fit(0).at("status"), ::testing::AnyOf("ok", "not_converged"));
  fits.expect(1, "not_identified");
}

/// Each is compared with one search from the truth.
TEST(BestOptimum, OfACurveIsFoundUnderAnyFamily) {
  const std::string peak = "a + h*exp(-((t - m)/w)^2/2)";
  const std::string truth = "a.start = 3, h.start = 40, m.start = 610, w.start = 15";
  std::vector<Candidate> pairs;
  for (const char* model : {"n ~ poisson({})", "z ~ gamma(8, 8/({}))", "r ~ student_t(2, {}, 1)"}) {
    const std::string text = fmt::format(fmt::runtime(model), peak);
    pairs.push_back({text, "['a', 'h', 'm', 'w']"});
    pairs.push_back({text, "{ " + truth + " }", "starts = 1"});
  }
  const Fits fits(simulated(90,
                            "t ~ uniform(300, 700); f = 3 + 40*exp(-((t - 610)/15)^2/2); "
                            "n ~ poisson(f); z ~ gamma(8, 8/f); r ~ student_t(2, f, 1)"),
                  pairs);
  fits.expect_all("ok");
  for (std::size_t i = 0; i < pairs.size(); i += 2)
    EXPECT_RELATIVE(fits.number(i, "w"), fits.number(i + 1, "w"), 1e-5) << pairs[i].model;
}

TEST(BestOptimum, IsTheUsualOneOfItsSymmetricCopies) {
  const Fits fits(simulated(90,
                            "t ~ uniform(0, 60); y ~ normal(2*sin(0.8*t - 2), 0.2); "
                            "z ~ normal(3*exp(-0.03*t) + 9*exp(-0.4*t), 0.02)"),
                  {{"y ~ normal(a*sin(w*t + p), s)", "['a', 'w', 'p', 's']"},
                   {"z ~ normal(a*exp(-j*t) + b*exp(-k*t), s)", "['a', 'j', 'b', 'k', 's']"}});
  fits.expect_all("ok");
  EXPECT_NEAR(fits.number(0, "a"), 2, 0.2);
  EXPECT_NEAR(fits.number(0, "w"), 0.8, 0.01);
  EXPECT_NEAR(fits.number(0, "p"), -2, 0.2);
  EXPECT_NEAR(fits.number(1, "j"), 0.03, 0.01);
  EXPECT_NEAR(fits.number(1, "k"), 0.4, 0.05);
}

TEST(BestOptimum, IsNoPoorerOptimumWhereTheModelFitsExactly) {
  const Fits fits(simulated(40, "t ~ uniform(0, 30); y = sin(0.9*t)"),
                  {{"y ~ normal(a*sin(b*t), s)", a_b_s}});
  fits.expect(0, "no_maximum");
}

const std::string jump = columns(
    "t = [1, 2, 3, 5, 8, 9, 12, 13]\ny = [1, 3, 2, 2, 9, 7, 8, 12]\nn = [1, 1, 1, 0, 1, 1, 1, 1]");
const std::string step = "y ~ normal(a + b*(t > k), s)";
const std::string step_parameters = "['a', 'b', 'k', 's']";

/// The means are 2 and 9, and the squares about them sum to 16.
TEST(ChangePoints, AreScannedAndHaveNoWaldError) {
  const Fits fits(jump, {{step, step_parameters},
                         {step, step_parameters, "starts = 1"},
                         {step, step_parameters, "estimator = 'least_squares'"},
                         {"y ~ normal(if(t - exp(k) < 0, a, a + b), s)", step_parameters}});
  fits.expect_all("ok");
  for (std::size_t i = 0; i < fits.size(); ++i) {
    EXPECT_NEAR(fits.number(i, "b"), 7, 1e-6);
    EXPECT_NEAR(fits.number(i, "k"), i == 3 ? std::log(40) / 2 : 6.5, 1e-9);
    EXPECT_TRUE(std::isnan(fits.number(i, "k", "se")));
    EXPECT_THAT(fits.message(i), HasSubstr("change point"));
    EXPECT_THAT(fits.message(i), Not(HasSubstr("another optimum")));
  }
  EXPECT_NEAR(fits.number(0, "b", "se"), 1, 1e-6);
  EXPECT_NEAR(fits.number(2, "s"), std::sqrt(16.0 / 5), 1e-9);
}

TEST(ChangePoints, IgnoreRowsWithoutWeight) {
  const Fits fits("[data]\nweights = 'n'\n" + jump, {{step, step_parameters}});
  EXPECT_EQ(fits.number(0, "k"), 5.5);
}

TEST(ChangePoints, AreFoundAmongManyRowsAndBootstrapped) {
  const Fits fits(simulated(3000, "t = row; y ~ normal(8*(t > 1234), 1)"),
                  {{step, step_parameters, "interval = { name = 'percentile', resamples = 5 }"}});
  EXPECT_EQ(fits.number(0, "k"), 1234.5);
  EXPECT_NEAR(fits.number(0, "k", "upper"), 1234.5, 3);
}

TEST(ChangePoints, AreRefusedAProfile) {
  const Trial trial(jump + "[[method]]\nmodel = '" + step + "'\nparameters = " + step_parameters +
                    "\n" + profiled);
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr("cannot follow the change point 'k'"));
}

TEST(BestOptimum, StartsAreRefusedWhereNothingIsSearched) {
  const Trial trial(jump + "[[method]]\nestimator = 'statistic'\nderive.m = 'mean(y)'\nstarts = 3");
  EXPECT_EQ(trial.outcome.status, 2);
  EXPECT_THAT(trial.outcome.err, HasSubstr("would ignore this number of starts"));
}

TEST(BestOptimum, HasTheSameBitsForAnyJobs) {
  const std::string study =
      "replications = 60\n" +
      simulated(30, "t ~ uniform(0, 9); y ~ student_t(2, exp(-(t - 4)^2), 0.1)") +
      "[[method]]\nmodel = 'y ~ student_t(2, a*exp(-(t - m)^2/v), s)'\nparameters = ['a', 'm', "
      "'v', 's']";
  EXPECT_EQ(Trial(study, {}, {"--jobs", "1"}).all("estimates"),
            Trial(study, {}, {"--jobs", "3"}).all("estimates"));
}

}  // namespace
}  // namespace thetahat::testing
