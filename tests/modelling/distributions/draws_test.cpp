// Samplers against their own distribution functions and moments, and draws by level.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/loader/refusal.hpp"
#include "modelling/model/simulator.hpp"
#include "support/formula.hpp"

namespace thetahat::testing {
namespace {

using Numbers = std::vector<double>;

/// The columns that the statements make, an array's elements in turn.
std::vector<Numbers> simulated(const std::string& code, std::size_t rows) {
  Graph graph;
  compiler::Scope scope;
  compiler::Compiler compiler(graph, bundled_plugins(), scope);
  Nodes nodes;
  const language::Statements statements =
      language::parse_statements(errors::Snippet::whole("test", code));
  for (const model::Simulated& made : model::compile_simulator(compiler, {}, statements).columns) {
    for (const Node node : made.value.nodes) nodes.push_back(broadcast(node, per_row));
  }
  const graph::DataSet data{.rows = rows, .capacity = rows, .stream = {11, 0}};
  graph::Evaluator evaluator(data, 0);
  graph::Tape& tape = evaluator.compile(nodes);
  tape.run();
  std::vector<Numbers> columns;
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    columns.emplace_back(tape.result(k), tape.result(k) + rows);
  }
  return columns;
}

/// Kolmogorov's distance exceeds 2.2/sqrt(n) about once in 8,000 samples.
void expect_distribution(Numbers sample, const std::string& distribution) {
  ASSERT_THAT(sample, ::testing::Each(::testing::Not(::testing::IsNan()))) << distribution;
  std::ranges::sort(sample);
  Formula cdf("cdf(" + distribution + ", x)", {"x"});
  double distance = 0;
  for (const double x : sample) {
    const auto count = static_cast<double>(std::ranges::upper_bound(sample, x) - sample.begin());
    distance = std::max(distance, std::abs(count / sample.size() - cdf.value({x})));
  }
  EXPECT_LT(distance * std::sqrt(sample.size()), 2.2) << distribution;
}

void expect_average(const Numbers& sample, double wanted) {
  double sum = 0, squares = 0;
  for (const double x : sample) {
    sum += x - wanted;
    squares += (x - wanted) * (x - wanted);
  }
  EXPECT_LE(std::abs(sum), 4.5 * std::sqrt(squares)) << wanted;
}

// Each of these has a large share of its draws within rounding of an end, or beyond the doubles.
TEST(OpenSupports, HoldEveryDraw) {
  const auto expect_inside = [](const std::string& code, double lower, double upper) {
    for (const Numbers& column : simulated(code, 2000)) {
      EXPECT_GT(std::ranges::min(column), lower) << code;
      EXPECT_LT(std::ranges::max(column), upper) << code;
    }
  };
  for (const char* code : {"x ~ beta(0.001, 0.001)", "x ~ truncated(beta(2, 0.01), lower = 0.5)",
                           "x ~ mixture(0.5, beta(0.001, 1), beta(1, 0.001))"})
    expect_inside(code, 0, 1);
  for (const char* code :
       {"x ~ gamma(0.001, 1)", "x ~ inverse_gamma(0.001, 1)", "x ~ chi_squared(0.001)",
        "x ~ weibull(0.001, 1)", "x ~ lognormal(0, 1000)", "x ~ loglogistic(0.001, 1)",
        "x ~ pareto(1, 0.001)", "x ~ dirichlet([0.001, 0.001, 0.001])"})
    expect_inside(code, 0, infinity);
  expect_inside("x ~ student_t(0.001, 0, 1)", -infinity, infinity);
}

TEST(CombinedDraws, FollowTheirDistributionFunctions) {
  for (const std::string distribution :
       {"truncated(normal(1, 2), 0, 4)", "truncated(normal(0, 1), lower = 9)",
        "truncated(normal(0, 1), upper = -60)", "truncated(normal(0, 1), 1, 1 + 1e-9)",
        "truncated(poisson(1.3), 1, 4)", "truncated(poisson(1e-9), lower = 1)",
        "truncated(gamma(0.5, 1), lower = 30)", "mixture(0.3, normal(-1, 0.5), gamma(3, 1))",
        "mixture([0.2, 0.8, 0], poisson([1, 6, 50]))",
        "truncated(mixture(0.3, normal(-1, 0.5), normal(2, 1.5)), lower = -1)",
        "truncated(mixture([0.5, 0.2, 0.3], uniform([0, 2, 4], [1, 3, 5])), 2.5, 9)",
        "mixture(0.5, truncated(normal(0, 1), upper = 1), normal(3, 1))"}) {
    expect_distribution(draws(distribution, 3000, 5), distribution);
  }
}

TEST(CombinedDraws, KeepToBoundsThatDifferByRow) {
  const auto columns = simulated("a = row/10; x ~ truncated(normal(0, 1), a, a + 1)", 1000);
  for (std::size_t row = 0; row < 1000; ++row) {
    EXPECT_GE(columns[1][row], columns[0][row]);
    EXPECT_LE(columns[1][row], columns[0][row] + 1);
  }
}

TEST(VectorDraws, HaveTheirMeansAndCovariances) {
  for (const std::string d :
       {"multivariate_normal([1, 2, 3], [[4, 1, -0.5], [1, 3, 0.2], [-0.5, 0.2, 1]])",
        "dirichlet([2, 0.5, 4])", "dirichlet([0.001, 0.002, 0.001])",
        "multinomial(12, [0.2, 0.5, 0.3])", "multinomial(500, [0.4, 0.6, 0])",
        "mixture(0.3, dirichlet([9, 1, 1]), dirichlet([1, 2, 9]))"}) {
    const auto x = simulated("x ~ " + d, 20'000);
    ASSERT_EQ(x.size(), 3);
    const auto number = [&](const std::string& function, const std::string& place) {
      return std::stod(evaluated(fmt::format("{}({})[{}]", function, d, place)));
    };
    for (std::size_t i = 0; i < 3; ++i) {
      SCOPED_TRACE(d);
      const double mean_i = number("mean", std::to_string(i));
      expect_average(x[i], mean_i);
      for (std::size_t j = 0; j <= i; ++j) {
        const double mean_j = number("mean", std::to_string(j));
        Numbers products;
        for (std::size_t row = 0; row < x[i].size(); ++row) {
          products.push_back((x[i][row] - mean_i) * (x[j][row] - mean_j));
        }
        expect_average(products, number("var", fmt::format("{}, {}", i, j)));
      }
    }
  }
}

TEST(VectorDraws, AreTheSameForNamesAndForAnArray) {
  EXPECT_EQ(simulated("(u, v) ~ dirichlet([2, 3])", 50), simulated("x ~ dirichlet([2, 3])", 50));
  EXPECT_EQ(simulated("x[3, 2] ~ dirichlet([2, 3])", 50).size(), 6);
}

/// One value for each level, which must be the same in all its rows.
Numbers by_level(const Numbers& levels, const Numbers& values) {
  std::map<double, double> found;
  for (std::size_t row = 0; row < levels.size(); ++row) {
    EXPECT_EQ(found.emplace(levels[row], values[row]).first->second, values[row]) << row;
  }
  Numbers each;
  each.reserve(found.size());
  for (const auto& entry : found) each.push_back(entry.second);
  return each;
}

TEST(DrawsByLevel, AreOneALevelWhereverItsRowsAre) {
  for (const std::string d : {"normal(1, 2)", "gamma(0.6, 2)", "poisson(80)",
                              "mixture(0.3, uniform(0, 1), normal(5, 1))"}) {
    const auto columns =
        simulated("g = row - 1500*floor(row/1500) - 700.5; u[g] ~ " + d + "; y = u[g]", 4500);
    EXPECT_EQ(columns[1], columns[2]);
    const Numbers sample = by_level(columns[0], columns[2]);
    ASSERT_EQ(sample.size(), 1500);
    expect_distribution(sample, d);
  }
}

TEST(DrawsByLevel, NestAndAreIndependentOfTheirNeighbours) {
  const auto columns = simulated(
      "school = floor(row/6); class = floor(row/2); s[school] ~ normal(0, 1); "
      "c[class] ~ normal(s[school], 1); own = c[class] - s[school]",
      6000);
  expect_distribution(by_level(columns[0], columns[2]), "normal(0, 1)");
  const Numbers own = by_level(columns[1], columns[4]);
  expect_distribution(own, "normal(0, 1)");
  Numbers products;
  for (std::size_t k = 1; k < own.size(); ++k) products.push_back(own[k] * own[k - 1]);
  expect_average(products, 0);
}

TEST(DrawsByLevel, MayBeVectors) {
  const auto columns = simulated(
      "g = floor(row/3); (a[g], b[g]) ~ multinomial(40, [0.3, 0.7]); n = a[g] + b[g]", 3000);
  expect_distribution(by_level(columns[0], columns[1]), "binomial(40, 0.3)");
  EXPECT_THAT(columns[3], ::testing::Each(40));
}

TEST(Simulators, RefuseOutcomesThatDoNotFit) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"(u, v) ~ normal(0, 1)", "one outcome, not several"},
      {"(u, v) ~ dirichlet([1, 2, 3])", "is 3 numbers"},
      {"x[2] ~ dirichlet([1, 2, 3])", "is 3 numbers"},
      {"(a, b) ~ interval_censored(normal(0, 1))", "can only be scored"},
      {"g = floor(row/2); u[g] ~ normal(0, 1); y = u[row]", "another column"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { simulated(fault.first, 1); }, refuses_with(fault.second)) << fault.first;
  }
}

}  // namespace
}  // namespace thetahat::testing
