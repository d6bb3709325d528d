// Closed forms, linear predictors, centring and rearranged sums change speed and rounding, and
// nothing else: each study is run with them and without.
#include <gtest/gtest.h>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

struct Study {
  std::string name, simulate, method;
  std::string data_keys;
};

const std::string covariates =
    "x ~ normal(3, 1); z ~ uniform(0, 1); g ~ categorical([.3, .3, .4]); ";

const std::vector<Study> studies{
    {"normal", "y ~ normal(5, 2)", "model = 'y ~ normal'\nderive.cv = 'sd/mean'"},
    {"gamma", "y ~ gamma(0.7, 3)", "model = 'y ~ gamma'"},
    {"beta", "y ~ beta(2, 5)", "model = 'y ~ beta'"},
    {"poisson", "y ~ poisson(4)", "model = 'y ~ poisson'"},
    {"binomial", "y ~ binomial(7, 0.3)", "model = 'y ~ binomial(7, p)'\nparameters = ['p']"},
    {"categorical", covariates, "model = 'g ~ categorical'"},
    {"weighted", covariates + "y ~ exponential(2)", "model = 'y ~ exponential'", "weights = 'z'"},
    {"map", "y ~ gamma(2, 1)",
     "model = 'y ~ gamma'\nprior = 'shape ~ gamma(2, 1); rate ~ exponential(1)'\n"
     "estimator = 'map'"},
    {"censored", covariates + "t ~ weibull(1.5, exp(z)); c = t > 2; y = min(t, 2)",
     "model = 'y ~ censored(weibull(k, exp(a + b*z)), right = c)'\nparameters = ['k', 'a', 'b']"},
    {"logistic", covariates + "y ~ bernoulli(inv_logit(x - 3 - z))",
     "model = 'y ~ bernoulli(inv_logit(linear(b, x, z)))'\nparameters = ['b']"},
    {"prior_on_an_intercept", covariates + "y ~ poisson(exp(0.3*x))",
     "model = 'y ~ poisson(exp(a + b*x))'\nparameters = ['a', 'b']\nestimator = 'map'\n"
     "prior = 'a ~ normal(1, 0.3)'\nderive.at_two = 'exp(a + 2*b)'"},
    {"two_predictors", covariates + "y ~ normal(1 + x, exp(z))",
     "model = 'y ~ normal(a + b*x, exp(c + d*z))'\nparameters = ['a', 'b', 'c', 'd']",
     "where = 'x > 2'"},
    {"a_shared_intercept", covariates + "y ~ normal(0.5 + x, exp(0.5 + z))",
     "model = 'y ~ normal(a + b*x, exp(a + d*z))'\nparameters = ['a', 'b', 'd']"},
    {"groups", covariates + "y ~ normal(g + x, 1 + g)",
     "model = 'y ~ normal(m[g] + b*x, s[g])'\nparameters = ['m', 'b', 's']", "weights = 'z'"},
    {"branches", covariates + "y ~ normal(if(x > 3, 2*log(x - 2), 1), 0.5)",
     "model = 'y ~ normal(if(x > 3, b*log(x - 2), a), s)'\nparameters = ['a', 'b', 's']"},
    {"nonlinear", covariates + "y ~ normal(5*exp(-2*z), 0.2)",
     "model = 'y ~ normal(a*exp(-k*z), s)'\nparameters = ['a', 'k', 's']"}};

class GeneralPaths : public ::testing::TestWithParam<Study> {};

TEST_P(GeneralPaths, AgreeWithTheFastOnes) {
  const Study& study = GetParam();
  const std::string toml = "replications = 10\n[data]\nrows = 600\nsimulate = '" + study.simulate +
                           "'\n" + study.data_keys + "\n[[method]]\n" + study.method;
  const Trial fast(toml, {}, {"--jobs", "1"});
  const Trial general(toml, {}, {"--jobs", "1"}, {"THETAHAT_GENERAL_PATHS=1"});
  const std::vector<Record> estimates = fast.all("estimates"), others = general.all("estimates");
  ASSERT_GE(estimates.size(), 10U);
  ASSERT_EQ(estimates.size(), others.size());
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    EXPECT_EQ(estimates[i].at("status"), "ok");
    EXPECT_EQ(others[i].at("status"), "ok");
    const double tolerance = 1e-6 * estimates[i].number("se");
    for (const char* column : {"estimate", "se", "lower", "upper"}) {
      EXPECT_NEAR(estimates[i].number(column), others[i].number(column), tolerance)
          << column << " of " << estimates[i].at("estimand");
    }
  }
  const std::vector<Record> fits = fast.all("fits"), other_fits = general.all("fits");
  for (std::size_t i = 0; i < fits.size(); ++i) {
    EXPECT_NEAR(fits[i].number("aic"), other_fits.at(i).number("aic"), 1e-6);
    EXPECT_GT(other_fits[i].number("evaluations"), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Models, GeneralPaths, ::testing::ValuesIn(studies),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace thetahat::testing
