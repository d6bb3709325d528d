#include "study/plot_data/posterior_curves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/plot_data/empirical.hpp"

namespace thetahat::plot_data {
namespace {

constexpr std::size_t density_points = 161;

double quantile_of(const std::vector<Jump>& jumps, double p) {
  return std::ranges::lower_bound(jumps, p * jumps.back().after, {}, &Jump::after)->high;
}

/// Each jump is shared between the two nearest of a grid's points, on a grid that goes on for four
/// bandwidths, and the kernel is applied to those.
store::Curve smoothed(const std::vector<Jump>& jumps, double from, double to, double bandwidth,
                      graph::Bounds domain) {
  store::Curve curve{evenly_spaced(from, to, density_points), Numbers(density_points)};
  const double step = curve.x[1] - curve.x[0];
  bandwidth = std::max(bandwidth, 0.7 * step);
  const auto reach = static_cast<std::size_t>(std::ceil(4 * bandwidth / step));
  Numbers masses(density_points + 2 * reach);
  for (const Jump& jump : jumps) {
    for (const double value :
         {jump.high, 2 * domain.lower - jump.high, 2 * domain.upper - jump.high}) {
      const double place = (value - from) / step + static_cast<double>(reach);
      if (!(place >= 0 && place < std::ssize(masses) - 1)) continue;
      const auto left = static_cast<std::size_t>(place);
      masses[left] += (jump.after - jump.before) * (left + 1 - place);
      masses[left + 1] += (jump.after - jump.before) * (place - left);
    }
  }
  for (std::size_t k = 0; k <= 2 * reach; ++k) {
    const double z = (static_cast<double>(k) - static_cast<double>(reach)) * step / bandwidth;
    const double height = std::exp(-z * z / 2) / (bandwidth * std::sqrt(2 * std::numbers::pi));
    for (std::size_t i = 0; i < density_points; ++i) curve.y[i] += height * masses[i + k];
  }
  return curve;
}

/// The prior of one parameter, from a statement on it alone or on its whole array.
distributions::DistributionPointer own_prior(Graph& graph, const model::Model& model,
                                             std::uint32_t parameter) {
  std::vector<distributions::DistributionPointer> found;
  for (const model::Observation& statement : model.prior_terms) {
    const std::vector<std::uint32_t> subjects = graph::parameters_of(statement.outcomes());
    if (!std::ranges::binary_search(subjects, parameter)) continue;
    if (statement.distribution->length() > 0) return nullptr;
    const std::vector<std::uint32_t>& order = statement.outcome->table;
    const Node place = graph.constant(std::ranges::find(order, parameter) - order.begin());
    const Nodes operands = graph::substitute(statement.distribution->operands(), [&](Node node) {
      return node->kind == graph::Kind::counter ? place : Node();
    });
    if (!graph::parameters_of(operands).empty()) return nullptr;
    found.push_back(statement.distribution->with_operands(graph, operands));
  }
  return found.size() == 1 ? found[0] : nullptr;
}

}  // namespace

std::vector<Numbers> equally_weighted(const posterior::WeightedPoints& points, std::size_t count) {
  // In the order of the first parameter, so that the points are evenly spread in that at least.
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return points[i][0]; });
  std::vector<Numbers> chosen;
  double passed = 0;
  for (const std::size_t i : order) {
    passed += points.weights[i] * static_cast<double>(count);
    while (std::ssize(chosen) + 0.5 < passed)
      chosen.emplace_back(points[i], points[i] + points.dimension);
  }
  return chosen;
}

store::Curve posterior_density(graph::Evaluator& evaluator, const model::Estimand& estimand,
                               const posterior::WeightedPoints& points, bool are_random) {
  graph::Tape& tape = evaluator.compile({&estimand.value, 1});
  const std::vector<std::uint32_t> read = graph::parameters_of({&estimand.value, 1});
  SamplePoints values;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (const std::uint32_t parameter : read)
      evaluator.parameters()[parameter] = points[i][parameter];
    tape.run();
    const double value = tape.number(0);
    if (!std::isfinite(value) && points.weights[i] > 1e-9) return {};
    if (std::isfinite(value) && points.weights[i] > 0)
      values.push_back({value, value, points.weights[i]});
  }
  const std::vector<Jump> jumps = estimate_distribution(values);
  if (std::ranges::any_of(jumps, [](const Jump& jump) { return jump.after - jump.before > 0.05; }))
    return {};

  // Silverman's rule, with the quartile range for the spread.
  const double low = quantile_of(jumps, 0.25), high = quantile_of(jumps, 0.75);
  const double bandwidth = (high - low) / 1.349 *
                           (are_random              ? 0.9 * std::pow(points.size(), -0.2)
                            : points.dimension == 1 ? 0.05
                                                    : 0.1);
  const graph::Bounds domain = estimand.domain;
  const double from =
      std::max({quantile_of(jumps, 0.0005) - bandwidth, low - 8 * (high - low), domain.lower});
  const double to =
      std::min({quantile_of(jumps, 0.9995) + bandwidth, high + 8 * (high - low), domain.upper});
  return bandwidth > 1e-11 * std::abs(high) ? smoothed(jumps, from, to, bandwidth, domain)
                                            : store::Curve();
}

store::Curve prior_density(Graph& graph, graph::Evaluator& evaluator, const model::Model& model,
                           const store::EstimandPlot& plot) {
  if (plot.estimand >= model.parameters.size() || plot.posterior.empty()) return {};
  const distributions::DistributionPointer prior = own_prior(graph, model, plot.estimand);
  if (!prior) return {};
  const graph::Bounds bounds = model.parameters[plot.estimand].bounds;
  FittedModel unfitted(graph, evaluator, {Numbers(model.parameters.size())});
  const Node at = unfitted.value_column();
  const auto values_of = [&](Node node, const Numbers& places) {
    return unfitted.average(node, unfitted.with_values({}, places));
  };

  Numbers ends{plot.posterior.x.front(), plot.posterior.x.back()};
  ends.insert(ends.end(), plot.log_likelihood.x.begin(), plot.log_likelihood.x.end());
  auto [from, to] = std::ranges::minmax(ends);
  const Numbers own = values_of(quantile(*prior, at), {0.002, 0.998});
  const double widest_from = std::max(std::min(from, own[0]), bounds.lower);
  const double widest_to = std::min(std::max(to, own[1]), bounds.upper);
  if (widest_to - widest_from < 3 * (to - from))
    std::tie(from, to) = std::pair(widest_from, widest_to);

  // Bounds cut the prior off, and what is left has an area of 1.
  const Node log_mass =
      log_between(*prior, graph.constant(bounds.lower), graph.constant(bounds.upper));
  store::Curve curve{evenly_spaced(from, to, density_points)};
  curve.y = values_of(exp(log_density(*prior, at) - log_mass), curve.x);
  return curve;
}

}  // namespace thetahat::plot_data
