#include "inference/solve/loss_scaling.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {

LossSearch::LossSearch(graph::Evaluator& evaluator, const fit::Method& method,
                       model::Transform& coordinates, Search& search, Rounding& rounding)
    : evaluator_(evaluator), coordinates_(coordinates), search_(search), rounding_(rounding) {
  const Node loss = method.model.loss;
  const graph::Rows rows(*loss->graph, method.weights);
  sizes_ =
      &evaluator.compile(Nodes{rows.average(abs(loss - rows.mean(loss))), rows.average(abs(loss))});
}

/// The mean absolute deviation; but if all rows lose about the same, a share of what they lose.
double LossSearch::spread_at(const double* point) {
  coordinates_.to_parameters(point, evaluator_.parameters().data());
  sizes_->run();
  const double deviation = sizes_->number(0);
  const double size = sizes_->number(1);
  return deviation > 1e-14 * size ? std::max(deviation, 1e-4 * size) : size;
}

void LossSearch::minimize(const th_objective& objective, double* point) {
  const double gain = search_.gain();
  const auto search_in_units_of = [&](double spread) {
    search_.restart();
    search_.set_gain(gain / spread);
    rounding_.start(objective, point);
    search_.minimize(objective, point);
    return spread_at(point);
  };
  const std::vector<double> start(point, point + coordinates_.dimension());
  const double at_start = spread_at(point);
  const double first = std::isnormal(at_start) ? at_start : 1;
  double spread = first;
  double reached = search_in_units_of(spread);
  // Where next to nothing is left the fit is exact, and what is left is no unit but rounding error.
  const double nothing = first * (rounding_.share() > 0 ? 1e-14 : 1e-26);
  for (int round = 0; round < 3 && reached < 0.05 * spread && reached > nothing; ++round) {
    spread = std::max(reached, 1e-9 * spread);
    reached = search_in_units_of(spread);
  }
  if (reached > nothing || spread == first) return;
  std::ranges::copy(start, point);
  search_in_units_of(first);
}

}  // namespace thetahat::solve
