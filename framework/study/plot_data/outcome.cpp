#include "study/plot_data/outcome.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/plot_data/regression.hpp"

namespace thetahat::plot_data {
namespace {

constexpr std::size_t curve_points = 201;

/// Both ends of what is known of the outcome, included.
std::pair<Node, Node> known_ends(const model::Observation& observation, bool is_censored) {
  const Node x = observation.outcome;
  if (!is_censored) return {x, x};
  if (!observation.further_outcomes.empty()) return {x, observation.further_outcomes[0]};
  const Nodes operands = observation.distribution->operands();
  const Node right = operands[operands.size() - 2], left = operands.back();
  return {select(left, -infinity, x), select(right, infinity, x)};
}

void take_sample(SampledOutcome& outcome, const model::Observation& observation, Node weights) {
  FittedModel& model = outcome.model;
  Nodes nodes = observation.nodes();
  if (weights) nodes.push_back(weights);
  const RowSet rows = model.sample(nodes);
  const auto [low, high] = known_ends(observation, outcome.is_censored);
  const Numbers lows = model.average(low, rows), highs = model.average(high, rows);
  const Numbers counts = weights ? model.average(weights, rows) : Numbers(rows.count, 1);
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (!(counts[i] > 0 && lows[i] <= highs[i])) continue;
    const bool must_open = outcome.distribution.is_discrete() && lows[i] < highs[i];
    outcome.sightings.push_back(
        {must_open ? std::ceil(lows[i]) - 1 : lows[i], highs[i], counts[i]});
    kept.push_back(i);
  }
  outcome.rows = rows.pick(kept);
}

/// `function` of each value, averaged over the rows.
Numbers over_rows(const SampledOutcome& outcome, Node function, const Numbers& values) {
  FittedModel& model = outcome.model;
  function = checked(outcome.distribution, function);
  if (outcome.covariates.empty()) return model.average(function, model.with_values({}, values));
  Numbers means;
  RowSet rows = outcome.rows;
  for (const double value : values) {
    rows = model.with_values(std::move(rows), Numbers(outcome.rows.count, value));
    const Numbers each = model.average(function, rows);
    double sum = 0, weight = 0;
    for (std::size_t i = 0; i < each.size(); ++i) {
      sum += outcome.sightings[i].weight * each[i];
      weight += outcome.sightings[i].weight;
    }
    means.push_back(sum / weight);
  }
  return means;
}

/// The labels of an outcome that is a column's levels, or none.
std::vector<std::string> level_labels(const SampledOutcome& outcome, Node x) {
  const std::size_t count = outcome.distribution.category_count();
  const std::vector<std::size_t> slots = outcome.model.covariates({&x, 1});
  if (count == 0 || slots.size() != 1) return {};
  for (const auto& [name, made] : outcome.scenario.made()) {
    if (made.first_slot != slots[0]) continue;
    const compiler::LevelsPointer levels = made.is_listed ? made.levels : made.value.text;
    return levels && levels->labels.size() == count ? levels->labels : std::vector<std::string>();
  }
  const scenario::SourceTable& table = outcome.scenario.table();
  if (slots[0] >= table.columns().size()) return {};
  if (const compiler::LevelsPointer& listed = table.listed(slots[0]);
      listed && listed->labels.size() == count)
    return listed->labels;
  // A numeric column that is scored as it stands is its own label.
  if (!table.columns()[slots[0]].is_text && x->kind == graph::Kind::column) return {};
  std::vector<std::string> labels(count);
  for (std::size_t i = 0; i < outcome.rows.count; ++i) {
    std::string& label = labels.at(static_cast<std::size_t>(outcome.sightings[i].high));
    const std::string cell = table.describe_cell(slots[0], outcome.rows.columns.at(slots[0])[i]);
    if (!label.empty() && label != cell) return {};  // The outcome merges some of the cells.
    label = cell;
  }
  if (!table.columns()[slots[0]].is_text && std::ranges::count(labels, "") > 0) return {};
  return labels;
}

store::MarginalPlot plot_shares(const SampledOutcome& outcome, Node x) {
  const distributions::Distribution& distribution = outcome.distribution;
  store::MarginalPlot marginal = shares_of(outcome.sightings, distribution.category_count());
  const Numbers& edges = marginal.observed.x;
  const double width = edges[1] - edges[0];
  // Under covariates, a share of two says nothing, and a run of counts costs too much.
  if (!outcome.covariates.empty() && (edges.size() <= 3 || width > 1)) return {};
  const Node at = outcome.model.value_column();
  const Node log_share =
      width == 1 ? log_density(distribution, at) : log_between(distribution, at, at + (width - 1));
  marginal.fitted.x.assign(edges.begin(), edges.end() - 1);
  marginal.fitted.y = over_rows(outcome, exp(log_share), marginal.fitted.x);
  for (double& middle : marginal.fitted.x) middle += (width - 1) / 2;
  if (width == 1) marginal.levels = level_labels(outcome, x);
  return marginal;
}

/// So few values have no shape or range of their own, so the fit gives the range.
store::MarginalPlot plot_few(const SampledOutcome& outcome) {
  store::MarginalPlot marginal{store::MarginalPlot::Form::dots};
  for (const SamplePoint& each : outcome.sightings) marginal.observed.add(each.high, 0);
  const auto [least, greatest] = std::ranges::minmax(marginal.observed.x);
  const auto end_at = [&](double p) { return predictive_quantiles(outcome, {1}, p)[0]; };
  marginal.fitted.x =
      evenly_spaced(std::min(least, end_at(0.01)), std::max(greatest, end_at(0.99)), curve_points);
  marginal.fitted.y =
      over_rows(outcome, exp(log_density(outcome.distribution, outcome.model.value_column())),
                marginal.fitted.x);
  return marginal;
}

/// Under covariates censoring may depend on them, and Kaplan and Meier's curve would mislead.
store::MarginalPlot plot_marginal(const SampledOutcome& outcome, Node x) {
  if (outcome.distribution.is_discrete() && !outcome.is_censored) return plot_shares(outcome, x);
  if (!outcome.covariates.empty()) return {};
  if (!outcome.is_censored && outcome.sightings.size() < 12) return plot_few(outcome);
  store::MarginalPlot marginal =
      outcome.is_censored
          ? store::MarginalPlot{store::MarginalPlot::Form::survival,
                                survival_steps(estimate_distribution(outcome.sightings))}
          : histogram_of(outcome.sightings);
  if (marginal.observed.empty()) return {};
  const Node at = outcome.model.value_column();
  marginal.fitted.x =
      evenly_spaced(marginal.observed.x.front(), marginal.observed.x.back(), curve_points);
  marginal.fitted.y = over_rows(outcome,
                                exp(outcome.is_censored ? log_survival(outcome.distribution, at)
                                                        : log_density(outcome.distribution, at)),
                                marginal.fitted.x);
  return marginal;
}

/// Dunn and Smyth's quantile residuals, each from its smaller tail.
Numbers residuals(const SampledOutcome& outcome, double SamplePoint::*end) {
  constexpr double farthest = 38;  // where a tail underflows
  FittedModel& model = outcome.model;
  Numbers values;
  for (const SamplePoint& each : outcome.sightings) values.push_back(each.*end);
  const RowSet rows = model.with_values(outcome.rows, values);
  const Numbers below =
      model.average(exp(log_cdf(outcome.distribution, model.value_column())), rows);
  const Numbers above =
      model.average(exp(log_survival(outcome.distribution, model.value_column())), rows);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isinf(values[i])) continue;
    const double z = below[i] < above[i] ? numerics::normal_quantile(below[i])
                                         : -numerics::normal_quantile(above[i]);
    values[i] = std::clamp(z, -farthest, farthest);
  }
  return values;
}

store::Curve plot_quantiles(const SampledOutcome& outcome, bool of_residuals) {
  SamplePoints sightings = outcome.sightings;
  if (of_residuals) {
    const Numbers highs = residuals(outcome, &SamplePoint::high);
    const Numbers lows = outcome.is_censored ? residuals(outcome, &SamplePoint::low) : highs;
    for (std::size_t i = 0; i < sightings.size(); ++i) {
      if (!(lows[i] <= highs[i])) return {};
      sightings[i] = {lows[i], highs[i], sightings[i].weight};
    }
  }
  store::Curve curve = plotting_positions(estimate_distribution(sightings));
  if (curve.x.size() < 2) return {};
  if (of_residuals) {
    for (double& p : curve.x) p = numerics::normal_quantile(p);
  } else {
    curve.x =
        over_rows(outcome, quantile(outcome.distribution, outcome.model.value_column()), curve.x);
  }
  return curve;
}

bool has_numbers(const Numbers& values) {
  return std::ranges::any_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

std::optional<store::OutcomePlots> plot_outcome(FittedModel& model,
                                                const scenario::ScenarioData& scenario,
                                                const model::Observation& observation, Node weights,
                                                double level) {
  const distributions::DistributionPointer plain = uncensored(observation.distribution);
  if (plain->length() > 0) return std::nullopt;
  SampledOutcome outcome{model, scenario, *plain};
  outcome.is_censored = plain != observation.distribution;
  outcome.covariates = model.covariates(plain->operands());
  take_sample(outcome, observation, weights);
  if (outcome.sightings.empty()) return std::nullopt;
  outcome.is_censored = !std::ranges::all_of(outcome.sightings, &SamplePoint::is_exact);

  store::OutcomePlots plot{.name = observation.name,
                           .has_residuals = !outcome.covariates.empty() || model.is_predictive(),
                           .is_censored = outcome.is_censored};
  plot.marginal = if_supported([&] { return plot_marginal(outcome, observation.outcome); });
  plot.regression = if_supported([&] { return plot_regression(outcome, level); });
  if (!plain->is_discrete())
    plot.quantiles = if_supported([&] { return plot_quantiles(outcome, plot.has_residuals); });
  // An estimate on an infinite edge gives no distribution.
  if (!has_numbers(plot.marginal.fitted.y)) plot.marginal = {};
  if (!has_numbers(plot.quantiles.x)) plot.quantiles = {};
  return plot;
}

}  // namespace thetahat::plot_data
