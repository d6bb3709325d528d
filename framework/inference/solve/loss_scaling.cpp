#include "inference/solve/loss_scaling.hpp"

#include <algorithm>
#include <cmath>

#include "inference/solve/tolerances.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {

LossScaling::LossScaling(const ModelStructure& structure) : evaluator_(structure.evaluator) {
  const Node loss = structure.model.loss;
  const graph::Rows rows(structure.graph, structure.weights);
  sizes_ = &evaluator_.compile(
      Nodes{rows.average(abs(loss - rows.mean(loss))), rows.average(abs(loss))});
}

/// The mean absolute deviation; but if all rows lose about the same, a fraction of what they lose.
double LossScaling::spread_at(const Iterate& at) {
  at.transform().to_parameters(at.point.data(), evaluator_.parameters().data());
  sizes_->run();
  const double deviation = sizes_->number(0);
  const double size = sizes_->number(1);
  return deviation > tolerance::loss::no_spread * size
             ? std::max(deviation, tolerance::loss::least_spread * size)
             : size;
}

void LossScaling::minimize(const Iterate& at, Smoothing* smoothing) {
  namespace limits = tolerance::loss;
  const double scale = at.search.objective_scale();
  const auto search_in_units_of = [&](double spread) {
    at.search.restart();
    at.search.set_objective_scale(scale / spread);
    if (smoothing != nullptr) smoothing->start(at);
    at.minimize();
    return spread_at(at);
  };
  const std::vector<double> start = at.copy();
  const double at_start = spread_at(at);
  const double first = std::isnormal(at_start) ? at_start : 1;
  double spread = first;
  double reached = search_in_units_of(spread);
  // Where next to nothing is left the fit is exact, and what is left is no unit but rounding error.
  const double nothing =
      first * (smoothing != nullptr ? limits::exact_fit_with_kinks : limits::exact_fit);
  for (int round = 0; round < limits::most_rescalings && reached < limits::rescale_fall * spread &&
                      reached > nothing;
       ++round) {
    spread = std::max(reached, limits::greatest_fall * spread);
    reached = search_in_units_of(spread);
  }
  if (reached > nothing || spread == first) return;
  at.move_to(start);
  search_in_units_of(first);
}

}  // namespace thetahat::solve
