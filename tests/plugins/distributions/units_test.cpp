// A change of units or origin in the data moves a fit exactly as it should, in every family.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "plugins/distributions/members.hpp"
#include "support/program.hpp"

namespace thetahat::testing {
namespace {

/// The data become origin + unit * x.
struct Change {
  double unit, origin;
};

/// What an argument measures.
enum Role { shape, location, scale, rate, log_scale };

struct Family {
  std::string name;  ///< of the member that gives the data
  std::vector<Role> roles;
  /// Whether censoring leaves the likelihood smooth, with its maximum off the edges.
  bool is_smooth = true;
};

const std::vector<Family> families{
    {"cauchy", {location, scale}},
    {"discrete_uniform", {location, location}, false},
    {"exponential", {rate}},
    {"gamma", {shape, rate}},
    {"generalized_pareto", {scale, shape}},
    {"generalized_pareto_short_tail", {scale, shape}},
    {"gev", {location, scale, shape}},
    {"gev_heavy_tail", {location, scale, shape}},
    {"gev_short_tail", {location, scale, shape}},
    {"gumbel", {location, scale}},
    {"half_cauchy", {scale}},
    {"half_normal", {scale}},
    {"inverse_gamma", {shape, scale}},
    {"inverse_gaussian", {scale, scale}},
    {"laplace", {location, scale}, false},
    {"logistic", {location, scale}},
    {"loglogistic", {shape, scale}},
    {"lognormal", {log_scale, shape}},
    {"normal", {location, scale}},
    {"pareto", {scale, shape}, false},
    {"skew_normal", {location, scale, shape}},
    {"student_t", {shape, location, scale}},
    {"student_t_small_df", {shape, location, scale}},
    {"uniform", {location, location}, false},
    {"weibull", {shape, scale}},
};

/// Their outcomes are counts, shares or sums of standardised squares.
const std::set<std::string> without_units{"bernoulli",
                                          "beta",
                                          "beta_binomial",
                                          "binomial",
                                          "categorical",
                                          "chi_squared",
                                          "f",
                                          "geometric",
                                          "categorical_logit",
                                          "ordered_logistic",
                                          "ordered_probit",
                                          "negative_binomial",
                                          "poisson"};

/// How an argument changes when the data do.
Change change_of(Role role, Change data) {
  switch (role) {
    case location: return data;
    case scale: return {data.unit, 0};
    case rate: return {1 / data.unit, 0};
    case log_scale: return {1, std::log(data.unit)};
    case shape: break;
  }
  return {1, 0};
}

class Units : public ::testing::TestWithParam<Family> {
 protected:
  static constexpr int rows = 200;
  static constexpr int censored_every = 5;

  /// The first leaves the data as they are.
  std::vector<Change> changes() const {
    std::vector<Change> all{{1, 0}};
    if (!member.is_discrete()) all.insert(all.end(), {{1e-9, 0}, {3e-4, 0}, {7e4, 0}, {1e9, 0}});
    if (std::ranges::count(family.roles, location) == 0) return all;
    all.insert(all.end(), {{1, 1e5}, {1, 1e9}, {1, -1e9}});
    if (!member.is_discrete()) all.insert(all.end(), {{1e-9, 1e-3}, {1e9, -1e15}});
    return all;
  }

  /// A group of rows for each change. The draws are rounded so that adding 1e9 to them is exact.
  std::string table(int seed) const {
    const std::vector<double> sample = draws(member.fixed(), rows, seed);
    std::string text = "change,x,alive\n";
    for (int group = 0; const auto [unit, origin] : changes()) {
      for (int row = 0; row < rows; ++row) {
        const double x = std::ceil(sample[row] * 0x1p20) * 0x1p-20;
        text += fmt::format("{},{},{}\n", group, origin + unit * x, row % censored_every == 0);
      }
      ++group;
    }
    return text;
  }

  /// Fits `model`, which scores `densities` of the rows by their density.
  void expect_equivariance(const std::string& model, int densities, int seed) const {
    const Strings all_names{"a", "b", "c"};
    const Strings names(all_names.begin(), all_names.begin() + family.roles.size());
    const Trial trial(fmt::format("[data]\nfile = 'x.csv'\nby = 'change'\n"
                                  "[[method]]\nname = 'fit'\nmodel = '{}'\nparameters = ['{}']\n",
                                  model, fmt::join(names, "', '")),
                      {{"x.csv", table(seed)}}, {"--jobs", "1"});
    ASSERT_EQ(trial.outcome.status, 0) << trial.outcome.out << trial.outcome.err;
    const std::vector<Record> fits = trial.all("fits");
    const std::vector<Record> estimates = trial.all("estimates");
    ASSERT_EQ(estimates.size(), changes().size() * names.size());
    for (std::size_t group = 0; const Change change : changes()) {
      SCOPED_TRACE(fmt::format("seed {}: {} + {} x", seed, change.origin, change.unit));
      EXPECT_EQ(fits[group].at("status"), fits[0].at("status"));
      EXPECT_NEAR(fits[group].number("log_likelihood") + densities * std::log(change.unit),
                  fits[0].number("log_likelihood"), 1e-6);
      for (std::size_t i = 0; i < names.size(); ++i) {
        expect_moved(estimates[i], estimates[group * names.size() + i],
                     change_of(family.roles[i], change));
      }
      ++group;
    }
  }

  /// To 1e-5 standard errors. An estimate on an edge has none, and is exact but for rounding.
  static void expect_moved(const Record& before, const Record& after, Change change) {
    SCOPED_TRACE(before.at("estimand"));
    const double estimate = change.origin + change.unit * before.number("estimate");
    const double se = change.unit * before.number("se");
    if (std::isnan(se)) {
      EXPECT_DOUBLE_EQ(after.number("estimate"), estimate);
      EXPECT_EQ(after.at("se"), "");
    } else {
      EXPECT_NEAR(after.number("estimate"), estimate, 1e-5 * se);
      EXPECT_RELATIVE(after.number("se"), se, 1e-5);
    }
  }

  const Family& family = GetParam();
  const Member& member = *std::ranges::find(members(), family.name, &Member::name);
};

// A censored fit takes a search even where the family has a closed form, and the survival function.
TEST_P(Units, MoveEstimatesAndErrors) {
  for (const int seed : {1, 2, 3}) expect_equivariance("x ~ " + member.text, rows, seed);
  if (family.is_smooth) {
    expect_equivariance(fmt::format("x ~ censored({}, right = alive)", member.text),
                        rows - rows / censored_every, 4);
  }
}

INSTANTIATE_TEST_SUITE_P(Families, Units, ::testing::ValuesIn(families),
                         [](const auto& each) { return each.param.name; });

TEST(Families, AllHaveUnitsOrNone) {
  for (const Member& member : members()) {
    const std::string name = member.family().name;
    EXPECT_EQ(std::ranges::count(families, name, &Family::name) + without_units.count(name), 1)
        << name;
  }
}

}  // namespace
}  // namespace thetahat::testing
