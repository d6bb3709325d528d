// Data for which no estimate exists. Each status follows by inspection of the likelihood.
#include "end_to_end/hard/fitting.hpp"

namespace thetahat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

const std::vector<Candidate> classifiers{{"y ~ bernoulli(inv_logit(a + b*x))", a_b},
                                         {"y ~ bernoulli(cdf(normal(0, 1), a + b*x))", a_b},
                                         {"y ~ bernoulli(1 - exp(-exp(a + b*x)))", a_b}};

TEST(Failures, ConstantDataLeaveAFreeScaleUnbounded) {
  const auto families =
      each_of({"normal", "student_t", "cauchy", "laplace", "logistic", "gumbel", "gev",
               "skew_normal", "gamma", "inverse_gamma", "weibull", "lognormal", "loglogistic",
               "inverse_gaussian", "pareto", "beta", "uniform"});
  Fits(columns("x = [0.7, 0.7, 0.7, 0.7, 0.7]"), families).expect_all("no_maximum");
  Fits(columns("x = [0.3]"), families).expect_all("no_maximum");
}

TEST(Failures, ADensityThatIsInfiniteAtAMovingEndIsUnbounded) {
  const Fits fits(columns("x = [1, 2, 3, 4, 5, 6, 7, 8]\ny = [1, 5, 7, 8, 8.5, 8.8, 8.9, 9]"),
                  {{"x ~ generalized_pareto"}, {"y ~ gev"}});
  fits.expect_all("no_maximum");
  EXPECT_THAT(fits.message(0), HasSubstr("shape"));
}

TEST(Failures, SeparationHasNoMaximumUnderAnyLink) {
  Fits(columns("x = [1, 2, 3, 4.5, 5, 6, 7.5, 8]\ny = [0, 0, 0, 0, 1, 1, 1, 1]"), classifiers)
      .expect_all("no_maximum");
  std::vector<Candidate> with_counts = classifiers;
  with_counts.push_back({"y ~ poisson(exp(a + b*x))", a_b});
  Fits(columns("x = [0, 0, 0, 0, 1, 1, 1]\ny = [0, 1, 1, 0, 0, 0, 0]"), with_counts)
      .expect_all("no_maximum");
}

TEST(Failures, OneOverlapIsNoSeparation) {
  Fits(columns(
           "x = [1, 4, 8, 9.6, 10.02, 10, 10.5, 12, 15, 20]\ny = [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]"),
       classifiers)
      .expect_all("ok");
}

TEST(Failures, AFlatDirectionNamesItsParameters) {
  const Fits fits(
      columns("u = [1, 2, 3, 4, 5, 6]\nx = [2, 1, 4, 3, 7, 6]"),
      {{"x ~ poisson(exp(c + one*u + two*7*u))", R"(["c", "one", "two"])"},
       {"x ~ gumbel(one + two, s)", R"(["one", "two", "s"])"},
       {"x ~ gamma(one*two, s)", "{ one = { lower = 0 }, two = { lower = 0 }, s = {} }"}});
  fits.expect_all("not_identified");
  for (std::size_t i = 0; i < fits.size(); ++i) {
    EXPECT_THAT(fits.message(i), HasSubstr("one and two"));
  }
}

TEST(Failures, AValueThatNoParameterExplainsIsNamed) {
  std::vector<Candidate> candidates = each_of({"pareto", "gamma", "generalized_pareto", "poisson"});
  candidates.push_back({"x ~ pareto(exp(a), b)", a_b});
  candidates.push_back({"x ~ uniform(a, b)", "{ a = { lower = 0 }, b = {} }"});
  const Fits fits(columns("x = [1, 2, -3, 5]"), candidates);
  fits.expect_all("invalid_data");
  for (std::size_t i = 0; i < fits.size(); ++i) {
    EXPECT_THAT(fits.message(i), AllOf(HasSubstr(" 3: "), HasSubstr("x (-3)")));
  }
}

}  // namespace
}  // namespace thetahat::testing
