// No key of a method is accepted and ignored.
#include "input/experiment/method_keys.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "end_to_end/properties/comparison.hpp"
#include "input/experiment/keys.hpp"

namespace thetahat::testing {
namespace {

constexpr int refused = 2;

/// A value for a key, which the kind `taken_by` must accept.
struct KeyTrial {
  std::string key, value, taken_by;
  /// Whether it makes sense to offer it to every kind that lacks the key. Each must refuse it, or
  /// give other results.
  bool is_for_all = false;
};

const std::vector<KeyTrial> key_trials{
    {"name", "'another'", "statistic"},
    {"model", "'count ~ poisson(exp(linear(b, x^2, g)))'", "poisson"},
    {"model", "'x ~ exponential(1)'", "", true},
    {"prior", "'p ~ beta(20, 1)'", "conjugate"},
    {"prior", "'s ~ gamma(20, 1)'", "", true},
    {"parameters", "{ a = {}, half = { lower = 0.1 }, s = {} }", "curve"},
    {"parameters", "['unused']", "", true},
    {"estimator", "'least_squares'", "normal"},
    {"optimizer", "{ name = 'gradient_descent', max_iterations = 1 }", "poisson", true},
    {"derive.further", "'max(x)'", "normal", true},
    {"check.hits", "'sum(hit)'", "conjugate", true},
    {"integrate", "3", "", true},
    {"truth", "{ mean_x = 2 }", "normal", true},
    {"loss", "'log1p((height - f)^2)'", "erm"},
    {"loss", "'x^2'", "", true},
    {"penalty", "'sum(slopes(c)^2)'", "erm"},
    {"penalty", "'1'", "", true},
    {"decision", "'f + 1'", "erm"},
    {"decision", "'x'", "", true},
    {"tune", "{ k = [1, 2], loss = 'squared' }", "tuned_knn"},
    {"tune", "{ unused = [1, 2], loss = 'squared' }", "", true},
    {"test.joint", "'c[g]'", "normal"},
    {"test.joint", "'mean(x)'", "", true},
    {"where", "'x > median(x)/2'", "normal", true},
    {"weights", "'1 + (x > mean(x))'", "poisson", true},
    {"impute", "{ from = 'absent' }", "", true},
};

/// `known` has a test below, as it needs a simulator, and `starts` has its own in
/// end_to_end/hard, as it needs several optima. So has `integrate`, in end_to_end/mixed, and so
/// have the keys that need a second method or missing values, in end_to_end/stages. The others are
/// tried as variants.
const Strings keys_tried_otherwise{"known",     "se",     "interval", "starts",
                                   "integrate", "hidden", "missing",  "impute"};

Analysis with_one_variant(const ModelKind& kind, const Keys& keys) {
  Analysis analysis(kind, plain_design);
  analysis.variants = {{variants().front().name, 0, keys}};
  return analysis;
}

/// The lines of one method, under the name of the default.
Results as_default(const Results& results, const std::string& method) {
  Results own;
  for (auto [label, line] : results) {
    if (line.cells.at("method") != method) continue;
    line.cells["method"] = variants().front().name;
    std::string renamed = label;
    own[renamed.replace(line.table.size() + 1, method.size(), variants().front().name)] = line;
  }
  return own;
}

/// "refused", "changed" or "ignored".
std::string effect_of(const KeyTrial& trial, const ModelKind& kind) {
  const Trial changed = with_one_variant(kind, {{trial.key, trial.value}}).run();
  if (changed.outcome.status == refused) return "refused";
  if (changed.outcome.status != 0) return "changed";
  const Results before = as_default(unchanged_results(kind, plain_design), "default");
  const Results after = results_of(with_one_variant(kind, {{trial.key, trial.value}}), changed);
  return Comparison().differences(before, after).empty() ? "ignored" : "changed";
}

TEST(MethodKeys, AreAllTried) {
  std::set<std::string> tried(keys_tried_otherwise.begin(), keys_tried_otherwise.end());
  for (const KeyTrial& trial : key_trials) {
    if (!trial.taken_by.empty()) tried.insert(trial.key.substr(0, trial.key.find('.')));
  }
  EXPECT_THAT(tried, ::testing::UnorderedElementsAreArray(experiment::method_key_names()));
}

TEST(MethodKeys, HaveAVariantForEachErrorAndInterval) {
  const auto has_variant = [](const std::string& key, const std::string& choice) {
    return std::ranges::any_of(variants(), [&](const Variant& variant) {
      return variant.method.contains(key) &&
             variant.method.at(key).find("'" + choice + "'") != std::string::npos;
    });
  };
  for (const std::string& se : experiment::keys::error_names)
    EXPECT_TRUE(has_variant("se", se)) << se;
  for (const std::string& interval : experiment::keys::interval_names)
    EXPECT_TRUE(interval == "transformed" || has_variant("interval", interval)) << interval;
}

TEST(MethodKeys, ChangeTheResultsOfAKindThatTakesThem) {
  for (const KeyTrial& trial : key_trials) {
    if (trial.taken_by.empty()) continue;
    EXPECT_EQ(effect_of(trial, model_kind(trial.taken_by)), "changed")
        << trial.key << " = " << trial.value;
  }
}

TEST(MethodKeys, AreIgnoredByNoEstimator) {
  std::set<std::string> estimators;
  for (const ModelKind& kind : model_kinds()) {
    const bool is_default = !kind.method.contains("estimator");
    if (!estimators.insert(is_default ? "" : kind.method.at("estimator")).second) continue;
    for (const KeyTrial& trial : key_trials) {
      if (!trial.is_for_all || kind.method.contains(trial.key)) continue;
      EXPECT_NE(effect_of(trial, kind), "ignored")
          << kind.name << ": " << trial.key << " = " << trial.value;
    }
  }
}

// experiments.md, "Truths": `known` lets a method read a value of the simulator, and does no more.
TEST(MethodKeys, KnownOnlyLiftsTheGuardOnTruths) {
  const std::string toml = R"toml(
constants.spread = 2
data = { rows = 20, simulate = "y ~ normal(0, spread)" }
[[method]]
model = "y ~ normal(m, spread)"
parameters = ["m"]
)toml";
  EXPECT_EQ(Trial(toml).outcome.status, refused);
  EXPECT_DOUBLE_EQ(Trial(toml + "known = ['spread']").estimate("m").number("se"),
                   2 / std::sqrt(20));
}

/// A kind, and two variants that rightly give it the same results.
const std::set<Strings> equal_by_algebra{
    // Least squares estimates the dispersion already.
    {"group_means", "observed", "dispersion"},
    {"curve", "observed", "dispersion"},
    // The sum of squares of a linear model is quadratic.
    {"group_means", "observed", "profile"},
    {"group_means", "dispersion", "profile"},
    {"group_means", "robust", "robust_profile"},
    // The scores of a saturated model have the information as their variance.
    {"categorical", "observed", "sandwich"},
    // inference.md: an entry of `derive` with its own `se` has Wald's interval in any case.
    {"statistic", "observed", "wald"},
    {"tuned_knn", "observed", "wald"},
};

class EachKind : public ::testing::TestWithParam<std::string> {
 protected:
  const ModelKind& kind_ = model_kind(GetParam());
};

TEST_P(EachKind, RefusesTheVariantsThatItLacksTheTraitsFor) {
  for (const Variant& variant : variants()) {
    if (kind_.has(variant.needs)) continue;
    const Outcome outcome = with_one_variant(kind_, variant.method).run().outcome;
    EXPECT_EQ(outcome.status, refused) << variant.name << "\n" << outcome.err;
  }
}

TEST_P(EachKind, HasOtherResultsUnderEachChoiceOfAKey) {
  const Results& results = unchanged_results(kind_, plain_design);
  const std::vector<Variant> taken = Analysis(kind_, plain_design).variants;
  // The first is the default, which is one of the other choices.
  for (std::size_t i = 2; i < taken.size(); ++i) {
    const Results own = as_default(results, taken[i].name);
    for (std::size_t k = 1; k < i; ++k) {
      const Strings pair{kind_.name, taken[k].name, taken[i].name};
      EXPECT_EQ(Comparison().differences(own, as_default(results, taken[k].name)).empty(),
                equal_by_algebra.contains(pair))
          << taken[i].name << " and " << taken[k].name;
    }
  }
}

Strings names_of_kinds() {
  Strings names;
  for (const ModelKind& kind : model_kinds()) names.push_back(kind.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Properties, EachKind, ::testing::ValuesIn(names_of_kinds()),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace thetahat::testing
