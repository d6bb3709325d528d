#include "end_to_end/properties/features.hpp"

#include <algorithm>
#include <stdexcept>

#include "end_to_end/properties/sample.hpp"

namespace thetahat::testing {
namespace {

constexpr unsigned likelihood = errors | scores | profiles | draws | predictions;
constexpr unsigned regression = likelihood | residuals;

// clang-format off
const std::vector<ModelKind> table_of_kinds{
    {"normal", "height", regression | continuous,
     {{"model", "'height ~ normal(linear(c, x, g), s)'"}, {"parameters", "['c', 's']"},
      {"derive.gap", "'c[g=south] - c[g=north]'"}, {"derive.typical", "'mean(linear(c, x, g))'"}}},
    {"group_means", "height", regression | continuous,
     {{"model", "'height ~ normal(m[g], s)'"}, {"parameters", "['m', 's']"},
      {"estimator", "'least_squares'"}, {"derive.gap", "'m[south] - m[north]'"},
      {"derive.explained", "'1 - s^2/var(height)'"}}},
    {"curve", "speed", regression | continuous,
     {{"model", "'speed ~ normal(a*x/(half + x), s)'"}, {"parameters", "['a', 'half', 's']"},
      {"estimator", "'least_squares'"}, {"derive.slope", "'a/half'"}}},
    {"robust_line", "height", (regression & ~predictions) | continuous,
     {{"model", "'height ~ student_t(3, a + slope*x, s)'"}, {"parameters", "['a', 'slope', 's']"}}},
    {"logistic", "hit", regression,
     {{"model", "'''p = inv_logit(linear(b, x))\nhit ~ bernoulli(p)'''"}, {"parameters", "['b']"},
      {"derive.average_chance", "'mean(p)'"}, {"derive.share", "'sum(hit == 1)/rows'"}}, "log"},
    {"binomial", "wins", regression & ~predictions,
     {{"model", "'wins ~ binomial(wins + defeats, inv_logit(linear(b, x)))'"},
      {"parameters", "['b']"}, {"derive.odds_ratio", "'exp(b[x]*sd(x))'"}}},
    {"poisson", "count", regression,
     {{"model", "'count ~ poisson(exp(linear(b, x, g)))'"}, {"parameters", "['b']"},
      {"derive.rate_ratio", "'exp(b[g=south])'"}}, "log"},
    {"gamma", "cost", regression | continuous,
     {{"model", "'cost ~ gamma(shape, shape/(scale*exp(growth*(x - mean(x)))))'"},
      {"parameters", "['shape', 'scale', 'growth']"}}},
    {"censored_weibull", "time", (likelihood & ~draws & ~predictions) | continuous,
     {{"model", "'time ~ censored(weibull(shape, scale*exp(growth*x)), right = alive)'"},
      {"parameters", "['shape', 'scale', 'growth']"},
      {"derive.typical", "'median(weibull(shape, scale*exp(growth*mean(x))))'"}}},
    {"joint", "hit", likelihood,
     {{"model", "'hit ~ bernoulli(p); count ~ poisson(exp(b0 + b1*hit + growth*x))'"},
      {"parameters", "['p', 'b0', 'b1', 'growth']"}}, "log"},
    {"categorical", "grade", likelihood,
     {{"model", "'grade ~ categorical(p)'"}, {"parameters", "['p']"}}, "log"},
    {"map", "hit", regression | prior,
     {{"model", "'hit ~ bernoulli(inv_logit(b0 + growth*x))'"}, {"parameters", "['b0', 'growth']"},
      {"prior", "'b0 ~ normal(0, 2); growth ~ normal(0, 1/sd(x))'"}, {"estimator", "'map'"},
      {"derive.chance", "'inv_logit(b0 + growth*mean(x))'"}}, "log"},
    {"conjugate", "hit", predictions | prior | posterior | slow,
     {{"model", "'hit ~ bernoulli(p[g])'"}, {"parameters", "['p']"}, {"prior", "'p ~ beta(2, 2)'"},
      {"estimator", "'conjugate'"}}, "log"},
    {"moments", "cost", errors | draws | continuous,
     {{"model", "'cost ~ gamma(shape, 1/scale)'"}, {"parameters", "['shape', 'scale']"},
      {"estimator", "'moments'"}}},
    {"statistic", "height", errors | continuous,
     {{"estimator", "'statistic'"}, {"derive.s", "'sd(height)'"},
      {"derive.median_height", "'quantile(height, 0.5)'"}}},
    {"erm", "height", errors | scores | predictions | continuous,
     {{"model", "'f = linear(c, x, g)'"}, {"parameters", "['c']"}, {"estimator", "'erm'"},
      {"loss", "'(height - f)^2/2'"}, {"decision", "'f'"}, {"derive.typical", "'mean(f)'"},
      {"derive.s", "'sqrt(mean((height - f)^2))'"}}},
    {"median_regression", "height", errors | scores | predictions | continuous | slow,
     {{"model", "'f = a + slope*x'"}, {"parameters", "['a', 'slope']"}, {"estimator", "'erm'"},
      {"loss", "'abs(height - f)'"}, {"decision", "'f'"}, {"derive.gap", "'abs(slope)*sd(x)'"}}},
    {"ridge", "height", errors | scores | predictions | continuous,
     {{"model", "'f = a + slope*x'"}, {"parameters", "['a', 'slope']"}, {"estimator", "'erm'"},
      {"loss", "'(height - f)^2'"}, {"penalty", "'0.1*var(x)*slope^2'"}, {"decision", "'f'"}}},
    {"tuned_knn", "height", errors | predictions | continuous | slow,
     {{"estimator", "{ name = 'knn', columns = ['x'] }"},
      {"tune", "{ k = [3, 20], folds = 'rows', loss = 'squared' }"}}},
};

const std::vector<Variant> table_of_variants{
    {"default", 0, {}},
    {"observed", 0, {{"se", "'observed'"}}},
    {"sandwich", scores, {{"se", "'sandwich'"}}},
    {"robust", scores, {{"se", "'robust'"}}},
    {"dispersion", residuals, {{"se", "'dispersion'"}}},
    {"wald", errors, {{"interval", "'wald'"}}},
    {"profile", profiles, {{"interval", "'profile'"}}},
    {"robust_profile", profiles | scores, {{"se", "'robust'"}, {"interval", "'profile'"}}},
    {"percentile", 0, {{"interval", "{ name = 'percentile', resamples = 300 }"}}},
    {"bca", 0, {{"interval", "{ name = 'bca', resamples = 300 }"}}},
    {"parametric", draws, {{"interval", "{ name = 'parametric', resamples = 300 }"}}},
};

const std::vector<Design> table_of_weightings{
    {"unweighted", {}},
    {"counts", {{"weights", "'copies'"}}},
    {"shares", {{"weights", "'share'"}}},
};

const std::vector<Design> table_of_groupings{
    {"rows", {}},
    {"rows_left_out", {}, "'rows'"},
    {"clusters", {{"cluster", "'site'"}}},
    {"clusters_left_out", {{"cluster", "'site'"}}, "'rows'"},
};

const Keys table_of_data_estimands{
    {"derive.mean_x", "'mean(x)'"},
    {"derive.median_x", "'median(x)'"},
    {"derive.textbook", "{ estimate = 'mean(x)', se = 'sd(x)/sqrt(rows)' }"},
};

/// By an estimand's whole name, or else by that of its array. Any other has no units.
const std::map<std::string, Dimension> table_of_dimensions{
    {"mean_x", {1, 0}}, {"median_x", {1, 0}}, {"textbook", {1, 0}}, {"half", {1, 0}},
    {"b[x]", {-1, 0}}, {"growth", {-1, 0}},
    {"c[x]", {-1, 1}}, {"slope", {-1, 1}},
    {"a", {0, 1}}, {"c", {0, 1}}, {"m", {0, 1}}, {"s", {0, 1}}, {"scale", {0, 1}},
    {"gap", {0, 1}}, {"typical", {0, 1}}, {"median_height", {0, 1}},
};
// clang-format on

}  // namespace

bool Variant::resamples() const {
  return method.contains("interval") &&
         method.at("interval").find("resamples") != std::string::npos;
}

const std::vector<ModelKind>& model_kinds() { return table_of_kinds; }
const std::vector<Variant>& variants() { return table_of_variants; }
const Keys& estimands_of_the_data() { return table_of_data_estimands; }

const ModelKind& model_kind(const std::string& name) {
  const auto found = std::ranges::find(table_of_kinds, name, &ModelKind::name);
  if (found == table_of_kinds.end()) throw std::out_of_range("no kind of model is named " + name);
  return *found;
}

std::vector<Design> designs_of(const ModelKind& kind) {
  std::size_t turn = test_seed() + (&model_kind(kind.name) - table_of_kinds.data());
  std::vector<Design> designs;
  for (const Design& weighting : table_of_weightings) {
    Design& design = designs.emplace_back(table_of_groupings[turn++ % table_of_groupings.size()]);
    design.name = weighting.name + "_" + design.name;
    design.data.insert(weighting.data.begin(), weighting.data.end());
  }
  return designs;
}

Dimension dimension_of(const std::string& estimand) {
  for (const std::string& name : {estimand, estimand.substr(0, estimand.find('['))}) {
    if (table_of_dimensions.contains(name)) return table_of_dimensions.at(name);
  }
  return {};
}

}  // namespace thetahat::testing
