#include "study/measures/performance.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "study/store/sample_results.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace measures;

namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsNan;
using ::testing::Pointee;

using Estimates = std::vector<SampleEstimate>;

Performance measure_fits(const SampleFits& fits, const store::EstimandEntry& estimand = {"mu"}) {
  const ScratchFolder folder;
  store::Store store = store::Store::open_to_write(folder.path(), false);
  add_range(store, "key", fits, {0, fits.size()});
  return measure_performance(store, {"method", "key", {estimand}}, fits.size());
}

EstimandPerformance measure(const Estimates& estimates,
                            const store::EstimandEntry& estimand = {"mu"}) {
  SampleFits fits;
  for (const SampleEstimate& estimate : estimates) fits.push_back({{estimate}});
  return measure_fits(fits, estimand).estimands.front();
}

Estimates points(const std::vector<double>& values, double truth) {
  Estimates estimates;
  for (const double value : values) estimates.push_back({.estimate = value, .truth = truth});
  return estimates;
}

std::vector<std::string> names(const EstimandPerformance& performance) {
  std::vector<std::string> all;
  for (const Measure& each : performance.measures) all.push_back(each.name);
  return all;
}

template <typename Value, typename Error>
auto is_figure(Value value, Error mcse, std::uint64_t replications) {
  return Pointee(FieldsAre(value, mcse, replications));
}

/// Skewed estimates that doubles hold exactly, over three chunks.
Estimates skewed_study(bool drawn_truth, double unit = 1, double origin = 0) {
  Estimates estimates;
  for (int i = 0; i < 3000; ++i) {
    const double t = std::pow((7 * i * i + 3 * i) % 101 / 16.0, 2) + origin;
    const double s = (8 + i % 13) / 4.0;
    const double truth = (drawn_truth ? i % 7 : 10) + origin;
    estimates.push_back({t * unit, s * unit, (t - 2 * s) * unit, (t + 2 * s) * unit, truth * unit});
  }
  return estimates;
}

struct Reference {
  std::string name;
  double value;
  double mcse;
  int power_of_unit;
};

// From the manual's formulas in Python's exact `fractions`, with roots by `decimal` at 50 digits.
const std::vector<Reference> for_fixed_truth{
    {"mean", 12.302541666666666, 0.22302417498978125, 1},
    {"bias", 2.3025416666666665, 0.22302417498978125, 1},
    {"relative_bias", 0.23025416666666668, 0.022302417498978128, 0},
    {"variance", 149.21934788961772, 3.1199771056870897, 2},
    {"empirical_se", 12.21553715108827, 0.12770527677569765, 1},
    {"mse", 154.47130623372396, 3.8951872314377116, 2},
    {"rmse", 12.428648608506235, 0.15670196149772167, 1},
    {"model_se", 3.6215357009607585, 0.016613670062690211, 1},
    {"coverage", 0.366, 0.0087947711738282312, 0},
    {"width", 13.995, 0.068295857994348189, 1},
    {"rejection", 0.509, 0.0091272303210411711, 0},
    {"no_interval", 0, 0, 0},
    {"median_bias", -0.62109375, 1.5 / (2 * 1.96), 1},
    {"relative_se_error", -0.7035303764240839, 0.0040624677719142506, 0},
    {"bias_eliminated_coverage", 0.30266666666666664, 0.00838768056051166, 0}};
const std::vector<Reference> for_drawn_truth{
    {"bias", 9.3045416666666672, 0.22595809934745908, 1},
    {"variance", 153.17118798214855, 3.2468158644789993, 2},
    {"empirical_se", 12.376234806359669, 0.13117139078561219, 1},
    {"mse", 239.69462654622396, 6.7781721719973964, 2},
    {"rmse", 15.482074361861978, 0.21890387597848379, 1},
    {"coverage", 0.52433333333333332, 0.0091178924627878209, 0}};

void expect_near(const EstimandPerformance& performance, const Reference& reference,
                 double unit = 1, double tolerance = 1e-14) {
  SCOPED_TRACE(reference.name);
  const Figure* figure = performance.find(reference.name);
  ASSERT_NE(figure, nullptr);
  const double scale = std::pow(unit, reference.power_of_unit);
  EXPECT_NEAR(figure->value / scale, reference.value, tolerance * std::abs(reference.value));
  EXPECT_NEAR(figure->mcse / scale, reference.mcse, tolerance * reference.mcse);
  EXPECT_EQ(figure->replications, 3000);
}

TEST(Measures, MatchExactArithmeticForAFixedTruth) {
  const auto performance = measure(skewed_study(false), {"mu", 1, true});
  for (const Reference& reference : for_fixed_truth) expect_near(performance, reference);
  EXPECT_EQ(performance.measures.size(), for_fixed_truth.size());
  EXPECT_EQ(performance.fixed_truth, 10);
}

TEST(Measures, MatchExactArithmeticForADrawnTruth) {
  const auto performance = measure(skewed_study(true));
  for (const Reference& reference : for_drawn_truth) expect_near(performance, reference);
  EXPECT_EQ(performance.find("relative_bias"), nullptr);
  EXPECT_EQ(performance.fixed_truth, std::nullopt);
}

TEST(Measures, DoNotDependOnTheOrderOfTheReplications) {
  // Sorting makes the chunks' means differ, which brings out every term of their merge.
  Estimates sorted = skewed_study(false);
  std::ranges::sort(sorted, {}, &SampleEstimate::estimate);
  const auto performance = measure(sorted, {"mu", 1, true});
  for (const Reference& reference : for_fixed_truth) expect_near(performance, reference);
}

TEST(Measures, OfOrderAreExactHoweverTheEstimatesDrift) {
  // Rising estimates defeat any guess from the first of them, and call for further passes.
  for (const bool is_sorted : {false, true}) {
    std::mt19937 random(5);
    std::vector<double> values(60'001);
    for (double& value : values) value = std::pow(static_cast<double>(random()) / 0x1p32, 3);
    if (is_sorted) std::ranges::sort(values);
    Estimates estimates;
    for (const double value : values)
      estimates.push_back({value, 0.1, value - 0.2, value + 0.2, 0});
    const auto performance = measure(estimates);
    const double mean = performance.find("mean")->value;
    const auto holding = std::ranges::count_if(estimates, [&](const SampleEstimate& each) {
      return each.lower <= mean && mean <= each.upper;
    });
    EXPECT_DOUBLE_EQ(performance.find("bias_eliminated_coverage")->value,
                     static_cast<double>(holding) / 60'001);
    std::ranges::sort(values);
    EXPECT_EQ(performance.find("median_bias")->value, values[30'000]);
  }
}

TEST(Measures, FollowAnyChangeOfUnits) {
  for (const double unit : {0x1p-1000, 0x1p-400, 0x1p-200, 0x1p200, 0x1p401, 0x1p1013}) {
    const auto performance = measure(skewed_study(false, unit), {"mu", unit, true});
    for (const Reference& reference : for_fixed_truth) {
      if (!std::isnormal(std::pow(unit, reference.power_of_unit))) continue;
      expect_near(performance, reference, unit);
    }
  }
}

TEST(Measures, KeepTheirDigitsFarFromTheOrigin) {
  const auto performance = measure(skewed_study(false, 1, 1e9), {"mu", 1e9 + 1, true});
  for (const Reference& reference : for_fixed_truth) {
    if (reference.name == "mean" || reference.name == "relative_bias") continue;
    expect_near(performance, reference, 1, 1e-9);
  }
}

TEST(Measures, SeeTheSpreadOfEstimatesFarBelowTheTruth) {
  const auto performance = measure(points({1e-30, 2e-30, 3e-30}, 1));
  EXPECT_DOUBLE_EQ(performance.find("empirical_se")->value, 1e-30);
}

TEST(Measures, GiveAConstantEstimateExactlyNoVariance) {
  const auto performance = measure(points(std::vector(2501, 0.1), 0.1));
  EXPECT_THAT(performance.find("mean"), is_figure(0.1, 0, 2501));
  for (const char* name : {"bias", "variance", "empirical_se", "mse", "rmse"}) {
    EXPECT_THAT(performance.find(name), is_figure(0, 0, 2501)) << name;
  }
}

TEST(Measures, HaveNoErrorsFromOneReplication) {
  const auto performance = measure({{3, 1, 1, 5, 2}});
  for (const Measure& each : performance.measures) EXPECT_THAT(each.figure.mcse, IsNan());
  EXPECT_EQ(performance.find("rmse")->value, 1);
  EXPECT_THAT(performance.find("variance")->value, IsNan());
}

TEST(Measures, ShowAnInfiniteEstimateInWhicheverChunkItFalls) {
  for (const std::size_t place : {0, 1500, 2999}) {
    Estimates estimates = skewed_study(false);
    estimates[place].estimate = -inf;
    const auto performance = measure(estimates);
    EXPECT_THAT(performance.find("bias"), is_figure(-inf, IsNan(), 3000));
    EXPECT_THAT(performance.find("rmse"), is_figure(inf, IsNan(), 3000));
    EXPECT_THAT(performance.find("variance"), is_figure(IsNan(), IsNan(), 3000));
    estimates[1000].estimate = inf;
    EXPECT_THAT(measure(estimates).find("mean"), is_figure(IsNan(), IsNan(), 3000));
  }
}

TEST(Measures, AreListedOnlyWhereTheyApply) {
  EXPECT_THAT(names(measure(points({1, 2}, none))),
              ElementsAre("mean", "variance", "empirical_se"));
  EXPECT_THAT(
      names(measure(points({1, 2}, 0))),
      ElementsAre("mean", "bias", "median_bias", "variance", "empirical_se", "mse", "rmse"));
  EXPECT_THAT(names(measure(points({1, 2}, none), {"mu", 0, true})),
              ElementsAre("mean", "variance", "empirical_se", "bias_eliminated_coverage", "width",
                          "rejection", "no_interval"));
}

TEST(Measures, CountAMissingIntervalAsNeitherCoveringNorRejecting) {
  const auto performance =
      measure({{1, 3, 1, 2, 1}, {2, 3, 0, 3, 1}, {3, none, none, none, 1}, {6, none, 2, 1, 1}});
  EXPECT_THAT(performance.find("coverage"), is_figure(0.5, 0.25, 4));
  EXPECT_THAT(performance.find("rejection"), is_figure(0.25, DoubleEq(std::sqrt(3) / 8), 4));
  EXPECT_THAT(performance.find("no_interval"), is_figure(0.5, 0.25, 4));
  EXPECT_THAT(performance.find("width"), is_figure(2, 1, 2));
  EXPECT_THAT(performance.find("model_se"), is_figure(3, 0, 2));
  EXPECT_EQ(performance.find("mean")->value, 3);
}

TEST(Measures, UseOnlyUsableFits) {
  const auto performance = measure_fits({{{{1}}, Status::ok},
                                         {{{1e9}}, Status::no_maximum, "separated"},
                                         {{{3}}, Status::boundary, "on the edge"},
                                         {{{1e9}}, Status::no_maximum, "separated"}});
  EXPECT_THAT(performance.estimands[0].find("mean"), is_figure(2, 1, 2));
  EXPECT_THAT(performance.failure_rate, FieldsAre(0.5, 0.25, 4));
  EXPECT_THAT(performance.failures, ElementsAre(FieldsAre(Status::no_maximum, "separated", 2, 1)));
}

TEST(Measures, AreEmptyWithoutAUsableFit) {
  const auto performance =
      measure_fits(SampleFits(3, {{{1, 1, 0, 2, 1}}, Status::error}), {"mu", 0, true});
  EXPECT_EQ(performance.usable_fits, 0);
  for (const Measure& each : performance.estimands[0].measures) {
    EXPECT_THAT(each.figure, FieldsAre(IsNan(), IsNan(), 0)) << each.name;
  }
}

TEST(Measures, DoubtAVarianceThatOneReplicationDominates) {
  const auto in_doubt = [](std::size_t replications, double outlier) {
    std::vector<double> estimates(replications, 1);
    estimates[500] = outlier;
    return measure(points(estimates, 0)).variance_in_doubt;
  };
  EXPECT_TRUE(in_doubt(1000, -7.3));  // 53.3 of 1052.3
  EXPECT_FALSE(in_doubt(1000, 7.2));  // 51.8 of 1050.8
  EXPECT_FALSE(in_doubt(999, 100));
}

TEST(Failures, AreGroupedByStatusAloneOnceMessagesAbound) {
  SampleFits fits;
  for (int i = 0; i < 3000; ++i) {
    fits.push_back({{{}}, Status::invalid_data, "line " + std::to_string(i % 1000)});
  }
  fits.push_back({{{}}, Status::timeout, "too slow"});
  const auto groups = measure_fits(fits).failures;
  ASSERT_EQ(groups.size(), 22);
  EXPECT_THAT(groups[19], FieldsAre(Status::invalid_data, "line 19", 3, 19));
  EXPECT_THAT(groups[20], FieldsAre(Status::invalid_data, "(other messages)", 2940, 20));
  EXPECT_THAT(groups[21], FieldsAre(Status::timeout, "too slow", 1, 3000));
}

}  // namespace
}  // namespace thetahat::testing
