#include "study/plot_data/series.hpp"

#include <algorithm>
#include <cmath>

#include "base/numerics/special.hpp"
#include "modelling/distributions/censored.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/across_rows/all_rows.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::plot_data {
namespace {

constexpr std::size_t most_rows_drawn = 600, longest_lag = 24;

/// As R's acf: the products that exist, over the sum of squares. `previous` has each row's number
/// before it, from 1. A row that is not fitted has a NaN.
void add_autocorrelations(store::SeriesPlot& plot, std::span<const double> residuals,
                          const double* previous) {
  double mean = 0;
  for (const double residual : residuals) {
    if (std::isfinite(residual)) mean += (residual - mean) / static_cast<double>(++plot.residuals);
  }
  std::vector<double> sums(std::min(longest_lag, plot.residuals / 4) + 1);
  std::size_t longest = 0;
  for (std::size_t row = 0; row < residuals.size(); ++row) {
    for (std::size_t k = 0, number = row + 1; k < sums.size() && number != 0; ++k) {
      const double product = (residuals[row] - mean) * (residuals[number - 1] - mean);
      number = static_cast<std::size_t>(previous[number - 1]);
      if (!std::isfinite(product)) continue;
      sums[k] += product;
      longest = std::max(longest, k);
    }
  }
  for (std::size_t k = 1; k <= longest && sums[0] > 0; ++k)
    plot.autocorrelations.add(static_cast<double>(k), sums[k] / sums[0]);
}

}  // namespace

std::optional<store::SeriesPlot> plot_series(graph::Evaluator& evaluator,
                                             const model::Observation& observation, double level) {
  const distributions::Distribution& family = *observation.distribution;
  const Nodes parts = graph::reachable(observation.nodes());
  const auto lag =
      std::ranges::find_if(parts, [](Node x) { return x->is(graph::Across::previous); });
  if (lag == parts.end() || family.length() > 0 || family.category_count() > 2 ||
      uncensored(observation.distribution) != observation.distribution)
    return std::nullopt;

  Graph& graph = family.graph();
  const Node centre = checked(family, mean(family)[0]), groups = (*lag)->inputs[0];
  Nodes columns{observation.outcome, centre,
                (observation.outcome - centre) / sqrt(variance(family)[0])};
  for (const double p : {(1 - level) / 2, (1 + level) / 2})
    columns.push_back(family.is_discrete() ? centre : quantile(family, graph.constant(p)));
  for (Node& column : columns) column = spread(column, graph.constant(not_a_number));
  columns.push_back(groups);
  columns.push_back(
      within_groups(graph::Across::previous, groups, broadcast(graph.constant(0), groups->extent)));
  graph::Tape& tape = evaluator.compile(columns);
  tape.run();

  const std::size_t rows = evaluator.data().length(graph::all_rows);
  store::SeriesPlot plot{observation.name};
  add_autocorrelations(plot, {tape.result(2), rows}, tape.result(6));
  for (std::size_t row = 0, place = 0; row < rows && place < most_rows_drawn; ++row) {
    if (tape.result(5)[row] != 1) continue;
    const auto x = static_cast<double>(place++);
    plot.observed.add(x, tape.result(0)[row]);
    plot.fitted.add(x, tape.result(1)[row]);
    if (family.is_discrete()) continue;
    plot.fitted.lower.push_back(tape.result(3)[row]);
    plot.fitted.upper.push_back(tape.result(4)[row]);
  }
  return plot;
}

}  // namespace thetahat::plot_data
