// The families' starting values and closed-form maximum likelihood estimates.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "plugins/distributions/column_builder.hpp"
#include "plugins/distributions/members.hpp"

namespace thetahat::testing {
namespace {

using Numbers = std::vector<double>;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// A member's counts come before its other arguments, and a simplex has one element more than it
/// has variables.
Numbers estimate(const Member& member, std::string_view id, const Numbers& sample) {
  std::vector<Numbers> arguments;
  for (const double count : member.counts) arguments.push_back({count});
  if (member.family().arguments[0]->domain == TH_DOMAIN_SIMPLEX) {
    arguments.emplace_back(member.arguments.size() + 1, unknown);
  }
  if ((member.family().flags & TH_DISTRIBUTION_CATEGORIES) != 0)
    arguments.emplace_back(member.arguments.size(), unknown);
  arguments.resize(member.family().argument_count, {unknown});
  return testing::estimate(member.family(), id, arguments, sample);
}

Numbers estimate(const std::string& name, std::string_view id, const Numbers& sample) {
  return estimate(*std::ranges::find(members(), name, &Member::name), id, sample);
}

/// The member with its arguments taken from the outputs of `start` or `mle`.
Member fitted(Member member, const Numbers& outputs) {
  std::copy_n(outputs.begin() + member.counts.size(), member.arguments.size(),
              member.arguments.begin());
  return member;
}

double average_log_density(const Member& member, const Numbers& sample) {
  Formula log_density = member.formula("log_density");
  double sum = 0;
  for (const double x : sample) sum += log_density.value(member.point(x));
  return sum / sample.size();
}

struct AverageDerivatives {
  AverageDerivatives(const Member& member, const Numbers& sample)
      : score(member.arguments.size()), information(score.size(), score) {
    Formula log_density = member.formula("log_density");
    for (const double x : sample) {
      const Numbers gradient = log_density.gradient(member.point(x));
      const Numbers hessian = log_density.hessian(member.point(x));
      first_score_squared += gradient[0] * gradient[0] / sample.size();
      for (std::size_t i = 0; i < score.size(); ++i) {
        score[i] += gradient[i] / sample.size();
        for (std::size_t j = 0; j < score.size(); ++j) {
          information[i][j] -= hessian[i * gradient.size() + j] / sample.size();
        }
      }
    }
  }

  Numbers score;
  std::vector<Numbers> information;
  double first_score_squared = 0;
};

class Estimates : public ::testing::TestWithParam<Member> {
 protected:
  const Member& member = GetParam();
  const Numbers sample = draws(member.fixed(), 300, 5);
};

TEST_P(Estimates, StartNearlyAsLikelyAsTheTruth) {
  const Member start = fitted(member, estimate(member, TH_START, sample));
  EXPECT_GT(average_log_density(start, sample), average_log_density(member, sample) - 0.1);
}

TEST_P(Estimates, StartInsideTheDomainOnConstantData) {
  for (const double x : {0.0, sample[0]}) {
    const Member start = fitted(member, estimate(member, TH_START, Numbers(7, x)));
    EXPECT_TRUE(std::isfinite(start.summary("entropy"))) << x;
  }
}

TEST_P(Estimates, SolveTheScoreEquationsAndInvertTheInformation) {
  const Numbers outputs = estimate(member, TH_MLE, sample);
  if (outputs.empty()) return;
  const Member fit = fitted(member, outputs);
  EXPECT_NEAR(outputs.back(), average_log_density(fit, sample), 1e-12);

  auto [score, information, first_score_squared] = AverageDerivatives(fit, sample);
  // With a corner in place of curvature, the information is the mean square of the score.
  if (information[0][0] == 0) information[0][0] = first_score_squared;
  const std::size_t elements = estimate(member, TH_START, sample).size();
  const std::size_t first = member.counts.size();
  for (std::size_t i = 0; i < score.size(); ++i) {
    EXPECT_NEAR(score[i] / std::sqrt(information[i][i]), 0, 1e-12);
    const double* const covariance_row = &outputs[elements * (1 + first + i) + first];
    for (std::size_t j = 0; j < score.size(); ++j) {
      double product = 0;
      for (std::size_t k = 0; k < score.size(); ++k)
        product += covariance_row[k] * information[k][j];
      EXPECT_NEAR(product, i == j ? 1 : 0, 1e-8);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Families, Estimates, ::testing::ValuesIn(members()),
                         [](const auto& each) { return each.param.name; });

TEST(Start, FollowsTheUnitsOfTheData) {
  // The power of the unit in each argument.
  const std::vector<std::pair<std::string, Numbers>> dimensions{
      {"cauchy", {1, 1}},        {"exponential", {-1}},
      {"gamma", {0, -1}},        {"generalized_pareto", {1, 0}},
      {"gev", {1, 1, 0}},        {"gumbel", {1, 1}},
      {"half_cauchy", {1}},      {"half_normal", {1}},
      {"inverse_gamma", {0, 1}}, {"inverse_gaussian", {1, 1}},
      {"laplace", {1, 1}},       {"logistic", {1, 1}},
      {"loglogistic", {0, 1}},   {"normal", {1, 1}},
      {"pareto", {1, 0}},        {"skew_normal", {1, 1, 0}},
      {"student_t", {0, 1, 1}},  {"uniform", {1, 1}},
      {"weibull", {0, 1}}};
  for (const auto& [name, powers] : dimensions) {
    const Numbers plain = estimate(name, TH_START, {1, 2, 4, 9});
    for (const double unit : {1e-200, 1e200}) {
      const Numbers scaled = estimate(name, TH_START, {unit, 2 * unit, 4 * unit, 9 * unit});
      for (std::size_t i = 0; i < powers.size(); ++i) {
        EXPECT_NEAR(scaled[i] / std::pow(unit, powers[i]) / plain[i], 1, 1e-12) << name;
      }
    }
  }
}

// One value is a million times too far out, on either side.
TEST(Start, KeepsAnOutlierPossible) {
  for (const Member& member : members()) {
    if (member.is_discrete() || member.family().name == std::string_view("beta")) continue;
    for (const double outlier : {-1e6, 1e6}) {
      if (outlier < 0 && member.formula("quantile").value(member.point(0)) == 0) continue;
      Numbers sample = draws(member.fixed(), 40, 9);
      sample[0] = outlier < 0 && member.name.starts_with("pareto") ? 1e-6 : outlier;
      const Member start = fitted(member, estimate(member, TH_START, sample));
      EXPECT_GT(average_log_density(start, sample), -1e6) << member << " with " << outlier;
    }
  }
}

TEST(Start, LeavesTheStationaryPointOfASkewNormal) {
  EXPECT_GT(std::abs(estimate("skew_normal", TH_START, {-2, -1, 0, 1, 2})[2]), 0.1);
}

TEST(Mle, KeepsTheNormalSpreadFarFromTheOrigin) {
  EXPECT_DOUBLE_EQ(estimate("normal", TH_MLE, {1e15 - 3, 1e15 + 3})[1], 3);
}

// The average of these is not 0.1, so they seem to have a spread of 1e-17.
TEST(Mle, FindsNoSpreadInConstantData) {
  EXPECT_THAT(estimate("normal", TH_MLE, {0.1, 0.1, 0.1})[1], ::testing::IsNan());
  EXPECT_THAT(estimate("gamma", TH_MLE, {0.1, 0.1, 0.1})[0], ::testing::IsNan());
}

// The shape, its variance and the average log density are from mpmath.
TEST(Mle, KeepsItsDigitsAtExtremeGammaShapes) {
  const auto expect_fit = [](const Numbers& sample, const Numbers& expected, double tolerance) {
    const Numbers outputs = estimate("gamma", TH_MLE, sample);
    EXPECT_NEAR(outputs[0] / expected[0], 1, tolerance);
    EXPECT_NEAR(outputs[2] / expected[1], 1, tolerance);
    EXPECT_NEAR(outputs.back() / expected[2], 1, tolerance);
  };
  expect_fit({1e-70, 3e-9, 0.2, 2e-15},
             {0.018341700269199113, 0.00034251570403916214, 49.04852132571128}, 1e-14);
  // Rounding each value's ratio to the mean moves the spread of 1e-6 by 1e-16.
  expect_fit({999'999.0, 1'000'000.5, 1'000'001.25},
             {1142857442176.3557, 2.6122462662750023e+24, -1.35217295593995}, 1e-9);
}

}  // namespace
}  // namespace thetahat::testing
