// Each kind of interval covers as it claims, in simulations of a size where its theory holds.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

/// At this level an error that is wrong by a tenth moves the coverage by over 0.04.
constexpr double claimed = 0.8;
/// A share may lie so many Monte Carlo standard errors from what is claimed.
constexpr double allowed_errors = 4;

/// The intervals of `estimands` are right for the data, under each of the `choices`.
struct Claim {
  std::string name;
  int replications;
  std::string data, method;
  Strings choices, estimands;
};

std::ostream& operator<<(std::ostream& out, const Claim& claim) { return out << claim.name; }

const char* const straight_line =
    "model = 'y ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\ntruth = { a = 1, b = 2 }\n";
const char* const log_linear =
    "model = 'y ~ poisson(exp(a + b*x))'\nparameters = ['a', 'b']\ntruth = { a = 1, b = 0.5 }\n";

// clang-format off
const std::vector<Claim> claims{
    {"likelihood", 2000, "rows = 200\nsimulate = 'y ~ gamma(3, 2)'",
     "model = 'y ~ gamma'\nderive.average = 'shape/rate'\ntruth = { shape = 3, rate = 2 }\n",
     {"interval = 'transformed'", "interval = 'wald'", "interval = 'profile'", "se = 'sandwich'",
      "se = 'robust'"}, {"shape", "rate", "average"}},
    {"least_squares_on_six_rows", 2000,
     "rows = 6\nsimulate = 'x ~ normal(0, 1); y ~ normal(1 + 2*x, 1)'", straight_line,
     {"estimator = 'least_squares'", "estimator = 'least_squares'\ninterval = 'profile'",
      "se = 'dispersion'"}, {"a", "b"}},
    {"censoring", 2000,
     "rows = 200\nsimulate = 't ~ weibull(1.5, 2); c ~ uniform(0, 5); y = min(t, c); alive = t > c'",
     "model = 'y ~ censored(weibull(shape, scale), right = alive)'\n"
     "parameters = ['shape', 'scale']\ntruth = { shape = 1.5, scale = 2 }\n",
     {"se = 'observed'", "se = 'robust'"}, {"shape", "scale"}},
    {"unequal_variances", 2000,
     "rows = 200\nsimulate = 'x ~ uniform(-1, 1); y ~ normal(1 + 2*x, 0.1 + x^2)'", straight_line,
     {"se = 'sandwich'", "se = 'robust'", "se = 'robust'\ninterval = 'profile'"}, {"a", "b"}},
    {"overdispersion", 2000,
     "rows = 200\nsimulate = '''x ~ uniform(-1, 1); m = exp(1 + 0.5*x)\n"
     "y ~ negative_binomial(m, m/2)'''", log_linear,
     {"se = 'dispersion'", "se = 'robust'", "se = 'dispersion'\ninterval = 'profile'"}, {"a", "b"}},
    {"eight_clusters", 2000,
     "rows = 40\ncluster = 'g'\nsimulate = '''g = floor(row/5); x = g < 3; u[g] ~ normal(0, 1)\n"
     "y ~ normal(1 + 2*x + u[g], 1)'''", straight_line, {"", "estimator = 'least_squares'"},
     {"a", "b"}},
    {"survey_weights", 2000,
     "rows = 300\nweights = 'w'\nsimulate = '''x ~ uniform(-1, 1); w ~ uniform(1, 50)\n"
     "y ~ poisson(exp(1 + 0.5*x))'''", log_linear, {"", "se = 'sandwich'"}, {"a", "b"}},
    {"average_over_the_population", 2000,
     "rows = 200\nsimulate = 'x ~ normal(1, 1); y ~ normal(1 + 2*x, 1)'",
     "model = 'y ~ normal(a + b*x, s)'\nparameters = ['a', 'b', 's']\n"
     "derive = { average = 'mean(a + b*x)', explained = '1 - s^2/var(y)' }\n"
     "truth = { average = 3, explained = 0.8 }\n",
     {"se = 'sandwich'", "se = 'robust'"}, {"average", "explained"}},
    {"moments", 2000, "rows = 500\nsimulate = 'y ~ gamma(8, 2)'",
     "model = 'y ~ gamma'\ntruth = { shape = 8, rate = 2 }\n", {"estimator = 'moments'"},
     {"shape", "rate"}},
    {"erm", 1000, "rows = 300\nsimulate = 'x ~ uniform(-1, 1); y ~ logistic(1 + 2*x, 1)'",
     "estimator = 'erm'\nparameters = ['a', 'b']\ntruth = { a = 1, b = 2 }\n",
     {"loss = '(y - a - b*x)^2'", "loss = 'abs(y - a - b*x)'"}, {"a", "b"}},
    {"bootstraps", 1000, "rows = 80\nsimulate = 'y ~ exponential(2)'",
     "model = 'y ~ exponential'\ntruth.rate = 2\n",
     {"interval = { name = 'percentile', resamples = 199 }",
      "interval = { name = 'bca', resamples = 199 }",
      "interval = { name = 'parametric', resamples = 199 }"}, {"rate"}},
    {"bootstrap_of_clusters", 1000,
     "rows = 150\ncluster = 'g'\n"
     "simulate = 'g = floor(row/3); u[g] ~ normal(0, 1); y ~ normal(u[g], 0.5)'",
     "estimator = 'statistic'\nderive.average = 'mean(y)'\ntruth.average = 0\n",
     {"interval = { name = 'percentile', resamples = 199 }"}, {"average"}},
    // A posterior interval covers a truth that is drawn from the prior, at any size.
    {"posterior", 1000, "rows = 4\ndraw = 'rate ~ gamma(3, 1)'\nsimulate = 'y ~ poisson(rate)'",
     "model = 'y ~ poisson'\nprior = 'rate ~ gamma(3, 1)'\n",
     {"estimator = 'conjugate'", "estimator = 'quadrature'"}, {"rate"}},
    {"approximate_posterior", 500,
     "rows = 40\ndraw = 'rate ~ gamma(3, 1)'\nsimulate = 'y ~ poisson(rate)'",
     "model = 'y ~ poisson'\nprior = 'rate ~ gamma(3, 1)'\n",
     {"estimator = 'laplace'", "estimator = { name = 'nuts', chains = 2, warmup = 100, draws = 400 }"},
     {"rate"}},
};
// clang-format on

class Coverage : public ::testing::TestWithParam<Claim> {};

TEST_P(Coverage, IsAsClaimed) {
  const Claim& claim = GetParam();
  std::string toml = fmt::format("level = {}\nreplications = {}\n[data]\n{}\n", claimed,
                                 claim.replications, claim.data);
  for (std::size_t k = 0; k < claim.choices.size(); ++k)
    toml += fmt::format("[[method]]\nname = 'm{}'\n{}{}\n", k, claim.method, claim.choices[k]);
  const Trial trial(toml);
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;

  const double error = std::sqrt(claimed * (1 - claimed) / claim.replications);
  for (std::size_t k = 0; k < claim.choices.size(); ++k) {
    for (const std::string& estimand : claim.estimands) {
      const Record coverage = trial.one(
          "performance",
          {{"method", fmt::format("m{}", k)}, {"estimand", estimand}, {"measure", "coverage"}});
      // A fit that fails covers nothing.
      const double share =
          coverage.number("value") * coverage.number("replications") / claim.replications;
      EXPECT_NEAR(share, claimed, allowed_errors * error) << estimand << ": " << claim.choices[k];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Properties, Coverage, ::testing::ValuesIn(claims),
                         ::testing::PrintToStringParamName());

void expect_mean_as_claimed(const std::vector<double>& shares, const char* what) {
  const auto count = static_cast<double>(shares.size());
  const double mean = std::accumulate(shares.begin(), shares.end(), 0.0) / count;
  double squares = 0;
  for (const double share : shares) squares += (share - mean) * (share - mean);
  EXPECT_NEAR(mean, claimed, allowed_errors * std::sqrt(squares / (count - 1) / count)) << what;
}

/// Only a single fit writes predictions, so each group of `by` stands for a replication. The row
/// predicted is at x = `far`, where the error in the estimates is as great as the noise.
void expect_predictions_to_cover(int rows, double far, const std::string& estimator) {
  constexpr int groups = 150;
  std::string csv = "group,x\n";
  for (int i = 0; i < groups * rows; ++i)
    csv += fmt::format("{},{}\n", i / rows, (i % rows + 0.5) / rows);
  const Trial trial(fmt::format(R"toml(
level = {}
data = {{ file = "x.csv", by = "group", simulate = "y ~ normal(1 + 2*x, 1)" }}
predict = {{ target = "y", columns.x = [{}] }}
[[method]]
{}estimator = "{}"
)toml",
                                claimed, far, straight_line, estimator),
                    {{"x.csv", csv}});
  const double mean = 1 + 2 * far;
  const auto chance_below = [&](double end) { return std::erfc((mean - end) / std::sqrt(2)) / 2; };
  std::vector<double> of_outcome, of_mean;
  for (const Record& line : trial.all("predictions")) {
    of_outcome.push_back(chance_below(line.number("upper")) - chance_below(line.number("lower")));
    of_mean.push_back(line.number("mean_lower") <= mean && mean <= line.number("mean_upper"));
  }
  ASSERT_EQ(of_outcome.size(), static_cast<std::size_t>(groups));
  expect_mean_as_claimed(of_outcome, "the outcome");
  expect_mean_as_claimed(of_mean, "the mean");
}

TEST(PredictionCoverage, IsExactForLeastSquares) {
  expect_predictions_to_cover(5, 1.2, "least_squares");
}

TEST(PredictionCoverage, AllowsForTheErrorOfAMaximumLikelihoodFit) {
  expect_predictions_to_cover(100, 3.5, "mle");
}

}  // namespace
}  // namespace thetahat::testing
