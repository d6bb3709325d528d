#include "study/plot_data/regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::plot_data {
namespace {

bool are_finite(const Numbers& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

/// The mean if it has a formula and is finite, and else the median.
Numbers centres(const SampledOutcome& outcome, const RowSet& rows, std::string& kind) {
  if (const Nodes mean = outcome.distribution.mean(); !mean.empty()) {
    Numbers means = outcome.model.average(checked(outcome.distribution, mean[0]), rows);
    if (are_finite(means)) return means;
  }
  kind = "median";
  return predictive_quantiles(outcome, rows, 0.5);
}

store::Curve scatter(const Numbers& x, const SamplePoints& sightings) {
  const std::size_t count = std::min<std::size_t>(x.size(), 1000);
  store::Curve rows;
  for (std::size_t i = 0; i < count; ++i)
    rows.add(x[i * x.size() / count], sightings[i * x.size() / count].high);
  return rows;
}

void add_wilson_interval(store::Curve& curve, double share, double n) {
  constexpr double z = 1.959963984540054;
  const double middle = (share + z * z / (2 * n)) / (1 + z * z / n);
  const double reach =
      z * std::sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n);
  curve.lower.push_back(middle - reach);
  curve.upper.push_back(middle + reach);
}

/// In groups of about equal weight, which part no tie. Each of a few values is a group.
store::Curve shares_among_neighbours(const Numbers& x, const SamplePoints& sightings) {
  constexpr double most_groups = 12;
  std::map<double, std::pair<double, double>> by_value;  // the weight of all, and of the ones
  double total = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    by_value[x[i]].first += sightings[i].weight;
    by_value[x[i]].second += sightings[i].weight * sightings[i].high;
    total += sightings[i].weight;
  }
  const double groups = std::clamp(std::floor(std::ssize(x) / 20.0), 4.0, most_groups);
  store::Curve curve;
  double passed = 0, weight = 0, ones = 0, moment = 0;
  for (const auto& [value, weights] : by_value) {
    passed += weights.first;
    weight += weights.first;
    ones += weights.second;
    moment += weights.first * value;
    const bool is_full = passed >= (std::ssize(curve.x) + 1 - 1e-9) * total / groups;
    if (!is_full && std::ssize(by_value) > most_groups && value < by_value.rbegin()->first)
      continue;
    curve.add(moment / weight, ones / weight);
    add_wilson_interval(curve, ones / weight, weight);
    weight = ones = moment = 0;
  }
  return curve;
}

store::Curve fitted_curve(const SampledOutcome& outcome, const Numbers& x, double level,
                          std::string& kind) {
  store::Curve curve{evenly_spaced(std::ranges::min(x), std::ranges::max(x), regression_points)};
  const RowSet grid{curve.x.size(),
                    {{outcome.covariates[0], numerics::Buffer(curve.x.begin(), curve.x.end())}}};
  curve.y = centres(outcome, grid, kind);
  if (outcome.distribution.is_discrete()) return curve;
  curve.lower = predictive_quantiles(outcome, grid, (1 - level) / 2);
  curve.upper = predictive_quantiles(outcome, grid, (1 + level) / 2);
  return curve;
}

}  // namespace

// The points' own quantiles bracket it.
Numbers predictive_quantiles(const SampledOutcome& outcome, const RowSet& rows, double p) {
  FittedModel& model = outcome.model;
  const distributions::Distribution& distribution = outcome.distribution;
  Numbers low(rows.count, infinity), high(rows.count, -infinity), middle(rows.count);
  const Node own = checked(distribution, quantile(distribution, distribution.graph().constant(p)));
  model.evaluate(own, rows, [&](const double* values) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      low[i] = std::min(values[i], low[i]);
      high[i] = std::max(values[i], high[i]);
    }
  });
  for (int halvings = model.is_predictive() ? 9 : 0;; --halvings) {
    for (std::size_t i = 0; i < rows.count; ++i) middle[i] = std::midpoint(low[i], high[i]);
    if (halvings == 0) return middle;
    const Numbers below = model.average(exp(log_cdf(distribution, model.value_column())),
                                        model.with_values(rows, middle));
    for (std::size_t i = 0; i < rows.count; ++i) (below[i] < p ? low : high)[i] = middle[i];
  }
}

std::string name_of_numbers(const scenario::ScenarioData& scenario, std::size_t slot) {
  const std::vector<data::Column>& given = scenario.table().columns();
  if (slot < given.size()) return given[slot].is_text ? "" : given[slot].name;
  for (const auto& [name, made] : scenario.made()) {
    if (slot >= made.first_slot && slot < made.first_slot + made.value.nodes.size() &&
        !made.value.text)
      return element_names(name, made.value.shape)[slot - made.first_slot];
  }
  return "";
}

bool can_interpolate(NodeSpan nodes, const Numbers& values) {
  const auto picks = [](Node node) {
    return node->is_vector() &&
           (node->kind == graph::Kind::gather || node->kind == graph::Kind::lookup ||
            node->is(numerics::Operation::equal));
  };
  return are_finite(values) && std::set(values.begin(), values.end()).size() >= 3 &&
         std::ranges::none_of(graph::reachable(nodes), picks);
}

void set_observed(store::RegressionPlot& regression, const Numbers& x,
                  const SamplePoints& sightings, bool is_binary) {
  if (is_binary) regression.means = shares_among_neighbours(x, sightings);
  if (!is_binary) regression.rows = scatter(x, sightings);
  if (!regression.covariate.empty()) return;
  for (const double end : {std::ranges::min(x), std::ranges::max(x)})
    regression.fitted.add(end, end);
}

store::RegressionPlot plot_regression(const SampledOutcome& outcome, double level) {
  if (outcome.covariates.empty() || outcome.is_censored ||
      outcome.distribution.category_count() > 2)
    return {};
  const std::size_t slot = outcome.covariates[0];
  Numbers x(outcome.rows.columns.at(slot).begin(), outcome.rows.columns.at(slot).end());
  store::RegressionPlot regression{.centre = "mean"};
  if (outcome.covariates.size() == 1 && can_interpolate(outcome.distribution.operands(), x))
    regression.covariate =
        slot == outcome.model.row_slot() ? "row" : name_of_numbers(outcome.scenario, slot);
  if (regression.covariate.empty()) {
    x = centres(outcome, outcome.rows, regression.centre);
    if (!are_finite(x)) return {};
  } else {
    regression.fitted = fitted_curve(outcome, x, level, regression.centre);
  }
  const auto is_binary = [](const SamplePoint& each) { return each.high == 0 || each.high == 1; };
  set_observed(
      regression, x, outcome.sightings,
      outcome.distribution.is_discrete() && std::ranges::all_of(outcome.sightings, is_binary));
  return regression;
}

}  // namespace thetahat::plot_data
