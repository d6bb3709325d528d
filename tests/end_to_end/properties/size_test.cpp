// Where its null hypothesis is true, each test rejects as often as its level says.
#include <gmock/gmock.h>

#include <set>

#include "support/program.hpp"

namespace thetahat::testing {
namespace {

const std::string null_study = R"toml(
seed = 11
replications = 2000
null.effect = 0

[data]
rows = 144
simulate = """
site = floor(row/8); arm = 1 + floor(site/6); first = arm == 1; half = row >= 72
x ~ normal(0, 1); y ~ normal(x, 1); uneven ~ normal(0, 1 + 2*first)
u[site] ~ normal(0, 0.7); clustered ~ normal(u[site], 1)
event ~ bernoulli(0.6); time ~ exponential(1)
treated ~ bernoulli(inv_logit(x/2))
seen ~ bernoulli(inv_logit(1.5 - x)); partial = if(seen, y, missing)
"""

[[method]]
name = "reduced"
model = "event ~ bernoulli(inv_logit(a))"
parameters = ["a"]

[[method]]
name = "logistic"
model = "event ~ bernoulli(inv_logit(a + b*x + c*half))"
parameters = ["a", "b", "c"]
test = { wald = "[b, c]", ratio = { against = "reduced" } }

[[method]]
name = "f"
model = "y ~ normal(a + d*x + b*(arm == 2) + c*(arm == 3), s)"
parameters = ["a", "b", "c", "d", "s"]
estimator = "least_squares"
test.arm = "[b, c]"

[[method]]
name = "htz"
model = "uneven ~ normal(a + b*(arm == 2) + c*(arm == 3), s)"
parameters = ["a", "b", "c", "s"]
estimator = "least_squares"
se = "robust"
test.arm = "[b, c]"

[[method]]
name = "reml"
model = "v[site] ~ normal(0, t); clustered ~ normal(a + b*(arm == 2) + c*(arm == 3) + v[site], s)"
parameters = ["a", "b", "c", "s", "t"]
estimator = "reml"
test.arm = "[b, c]"

[[method]]
name = "ps"
model = "e = inv_logit(linear(g, x)); treated ~ bernoulli(e)"
parameters = ["g"]

[[method]]
name = "stacked"
model = "y ~ normal(a + effect*treated, s)"
parameters = ["a", "effect", "s"]
weights = "treated/ps.e + (1 - treated)/(1 - ps.e)"

[[method]]
name = "imputer"
model = "partial ~ normal(linear(g, x, half, event), s)"
parameters = ["g", "s"]
estimator = "least_squares"

[[method]]
name = "d1"
model = "partial ~ normal(a + b*half + c*event, s)"
parameters = ["a", "b", "c", "s"]
estimator = "least_squares"
impute = { from = "imputer", times = 10 }
test.both = "[b, c]"

[[method]]
name = "welch"
estimator = { name = "t_test", outcome = "uneven", group = "first" }

[[method]]
name = "wilcoxon"
estimator = { name = "wilcoxon", outcome = "time", group = "half" }

[[method]]
name = "pearson"
estimator = { name = "chi_squared_test", outcome = "event", group = "arm" }

[[method]]
name = "fisher"
estimator = { name = "fisher_test", outcome = "event", group = "half" }

[[method]]
name = "log_rank"
estimator = { name = "log_rank", time = "time", event = "event", group = "arm" }
)toml";

TEST(Tests, HoldTheirSize) {
  const Trial trial(null_study);
  ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.err;
  const double four_errors = 4 * std::sqrt(0.05 * 0.95 / 2000);
  const std::set<std::string> tests{"wald", "ratio", "arm", "effect", "both", "test"};
  std::vector<Record> sizes = trial.all("performance", {{"measure", "rejection"}});
  std::erase_if(sizes, [&](const Record& size) { return !tests.contains(size.at("estimand")); });
  EXPECT_EQ(sizes.size(), 12U);
  for (const Record& size : sizes) {
    SCOPED_TRACE(size.at("method") + " " + size.at("estimand"));
    EXPECT_LT(size.number("value"), 0.05 + four_errors);
    // Fisher's test is conservative, as its statistic is discrete.
    EXPECT_GT(size.number("value"), size.at("method") == "fisher" ? 0.02 : 0.05 - four_errors);
  }
}

}  // namespace
}  // namespace thetahat::testing
