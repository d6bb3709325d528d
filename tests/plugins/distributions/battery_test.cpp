// What must hold for every distribution: its formulas agree with one another.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <boost/math/quadrature/tanh_sinh.hpp>
#include <cmath>
#include <functional>

#include "plugins/distributions/members.hpp"

namespace thetahat::testing {
namespace {

constexpr std::array levels{1e-6, 0.01, 0.2, 0.45, 0.75, 0.99, 1 - 1e-6};

using Function = std::function<double(double)>;

/// From the first cut to the last, either of which may be infinite.
double integrate(const Function& f, const std::vector<double>& cuts) {
  static boost::math::quadrature::tanh_sinh<double> rule;
  double sum = 0;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const double start = cuts[i - 1], end = cuts[i];
    if (!(start < end)) continue;
    // A node can round to an end. Boost 1.74 asserts there, unless the function takes two
    // arguments.
    const auto inside = [&](double x, double) { return start < x && x < end ? f(x) : 0; };
    sum += std::isinf(end - start) ? rule.integrate(f, start, end, 1e-12)
                                   : rule.integrate(inside, start, end, 1e-12);
  }
  return sum;
}

class Battery : public ::testing::TestWithParam<Member> {
 protected:
  double log_density(double x) { return log_density_.value(member.point(x)); }
  double cdf(double x) { return std::exp(log_cdf_.value(member.point(x))); }
  double survival(double x) { return std::exp(log_survival_.value(member.point(x))); }
  double quantile(double p) { return quantile_.value(member.point(p)); }

  /// The sum or integral of f times the density, over all x up to `end`.
  double accumulate(const Function& f, double end) {
    const Function weighted = [&](double x) {
      const double density = std::exp(log_density(x));
      return density < 1e-300 ? 0 : f(x) * density;
    };
    if (!member.is_discrete()) return integrate(weighted, cuts_up_to(end));
    const double start = quantile(1e-17);
    const double last = std::min(end, quantile(1 - 1e-16));
    double sum = 0;
    for (int step = 0; start + step <= last; ++step) sum += weighted(start + step);
    return sum;
  }

  double expectation(const Function& f) { return accumulate(f, quantile(1)); }

  /// They follow the mass however heavy the tails are, and fall on the corner of a Laplace density.
  std::vector<double> cuts_up_to(double end) {
    std::vector<double> cuts{quantile(0), quantile(0.01), quantile(0.5), quantile(0.99),
                             Formula(fmt::format("quantile({}, 0.5)", rival), {}).value({})};
    std::erase_if(cuts, [&](double x) { return x >= end; });
    cuts.push_back(end);
    std::ranges::sort(cuts);
    return cuts;
  }

  /// Whether x^power P(X > x) fails to fall far out, so that the moment of that power diverges.
  bool diverges(double power) {
    return std::pow(quantile(1 - 0x1p-50) / quantile(1 - 0x1p-40), power) > 0x1p10 * (1 - 1e-9);
  }

  const Member& member = GetParam();
  const std::string rival = member.at(member.rival);

 private:
  Formula log_density_ = member.formula("log_density");
  Formula log_cdf_ = member.formula("log_cdf");
  Formula log_survival_ = member.formula("log_survival");
  Formula quantile_ = member.formula("quantile");
};

auto near_relative(double expected, double tolerance) {
  return ::testing::DoubleNear(expected, tolerance * std::abs(expected));
}

TEST_P(Battery, HasMassOne) {
  EXPECT_NEAR(expectation([](double) { return 1; }), 1, 1e-11);
}

TEST_P(Battery, HasTheCdfOfItsDensity) {
  for (const double p : {0.01, 0.45, 0.99}) {
    const double x = quantile(p);
    EXPECT_THAT(cdf(x), near_relative(accumulate([](double) { return 1; }, x), 1e-11)) << x;
  }
}

TEST_P(Battery, HasTailsThatSumToOne) {
  for (const double p : levels)
    EXPECT_NEAR(cdf(quantile(p)) + survival(quantile(p)), 1, 1e-14) << p;
}

TEST_P(Battery, HasQuantilesThatInvertTheCdf) {
  for (const double p : levels) {
    const double x = quantile(p);
    if (member.is_discrete()) {
      EXPECT_GE(cdf(x), p);
      EXPECT_LT(cdf(x - 1), p);
      EXPECT_EQ(quantile(std::min(cdf(x), 1 - 1e-15)), x);
    } else {
      EXPECT_THAT(cdf(x), near_relative(p, 1e-9));
      EXPECT_THAT(survival(x), near_relative(1 - p, 1e-8));
    }
  }
}

TEST_P(Battery, HasTheMomentsOfItsDensity) {
  EXPECT_EQ(member.summary("mean") == INFINITY, diverges(1));
  EXPECT_EQ(member.summary("var") == INFINITY, diverges(2));
  if (diverges(1)) return;
  const double mean = expectation([](double x) { return x; });
  EXPECT_THAT(member.summary("mean"), near_relative(mean, 1e-10));
  if (diverges(2)) return;
  const double variance = expectation([&](double x) { return (x - mean) * (x - mean); });
  EXPECT_THAT(member.summary("var"), near_relative(variance, 1e-10));
}

TEST_P(Battery, HasTheEntropyOfItsDensity) {
  EXPECT_NEAR(member.summary("entropy"), -expectation([&](double x) { return log_density(x); }),
              1e-10);
}

TEST_P(Battery, HasTheDivergenceOfItsDensity) {
  Formula rival_log_density(fmt::format("log_density({}, x)", rival), {"x"});
  const double expected =
      expectation([&](double x) { return log_density(x) - rival_log_density.value({x}); });
  const auto divergence_from = [&](const std::string& q) {
    return Formula(fmt::format("kl({}, {})", member.fixed(), q), {}).value({});
  };
  EXPECT_THAT(divergence_from(rival), near_relative(expected, 1e-9));
  EXPECT_NEAR(divergence_from(member.fixed()), 0, 1e-15);
}

/// Derivatives by the first `count` variables, against central differences. Changes are relative,
/// except in a variable that is 0.
void expect_derivatives(Formula& formula, const std::vector<double>& point, std::size_t count) {
  constexpr double step = 1e-6;
  const std::vector<double> gradient = formula.gradient(point);
  const std::vector<double> hessian = formula.hessian(point);
  const auto unit = [&](std::size_t i) { return point[i] == 0 ? 1 : point[i]; };
  const auto expect_close = [](double exact, double difference) {
    EXPECT_NEAR(exact, difference / (2 * step), 1e-6 * std::max(1.0, std::abs(exact)));
  };
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> above = point;
    std::vector<double> below = point;
    above[i] += step * unit(i);
    below[i] -= step * unit(i);
    expect_close(gradient[i] * unit(i), formula.value(above) - formula.value(below));
    for (std::size_t j = 0; j < count; ++j) {
      expect_close(hessian[i * point.size() + j] * unit(i) * unit(j),
                   (formula.gradient(above)[j] - formula.gradient(below)[j]) * unit(j));
    }
  }
}

TEST_P(Battery, HasTheDerivativesOfItsValues) {
  const std::size_t count = member.arguments.size() + (member.is_discrete() ? 0 : 1);
  for (const char* function : {"log_density", "log_cdf", "log_survival"}) {
    Formula formula = member.formula(function);
    for (const double p : {0.02, 0.45, 0.6, 0.9}) {
      SCOPED_TRACE(fmt::format("{} at the {} quantile", function, p));
      const std::vector<double> point = member.point(quantile(p));
      if (std::isfinite(formula.value(point))) expect_derivatives(formula, point, count);
    }
  }
}

// The share of draws up to each quantile is binomial, and must be within 4.5 standard errors.
TEST_P(Battery, DrawsFromItsCdf) {
  constexpr int count = 400'000;
  const std::vector<double> sample = draws(member.fixed(), count, 11);
  for (const double p : {0.0005, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.9995}) {
    const double x = quantile(p);
    double below = 0;
    for (const double *draw = sample.data(), *end = draw + count; draw != end; ++draw) {
      below += *draw <= x ? 1 : 0;
    }
    EXPECT_NEAR(below / count, cdf(x), 4.5 * std::sqrt(cdf(x) * survival(x) / count)) << p;
  }
  for (const double draw : {sample[0], std::ranges::min(sample), std::ranges::max(sample)}) {
    EXPECT_TRUE(std::isfinite(log_density(draw))) << draw;
  }
}

INSTANTIATE_TEST_SUITE_P(Families, Battery, ::testing::ValuesIn(members()),
                         [](const auto& each) { return each.param.name; });

TEST(Families, AreAllInTheBattery) {
  for (const auto& [name, family] : bundled_plugins().distributions()) {
    // Those have a suite of their own.
    if ((family.descriptor->flags & TH_DISTRIBUTION_VECTOR) != 0) continue;
    EXPECT_THAT(members(), ::testing::Contains(::testing::Field(&Member::name, name)));
  }
}

}  // namespace
}  // namespace thetahat::testing
