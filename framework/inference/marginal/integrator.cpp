#include "inference/marginal/integrator.hpp"

#include <cmath>

namespace thetahat::marginal {

double starting_information(const Levels& levels, std::size_t grouping) {
  return 1 + static_cast<double>(levels.rows().size()) /
                 static_cast<double>(4 * levels.count(grouping));
}

bool start_variance_at(double value, Node variance, const model::Model& model,
                       std::span<double> parameters) {
  const bool is_square =
      variance->is(numerics::Operation::multiply) && variance->inputs[0] == variance->inputs[1];
  const Node leaf = is_square ? variance->inputs[0] : variance;
  if (leaf->kind != graph::Kind::parameter && leaf->kind != graph::Kind::gather) return false;
  if (is_square) value = std::sqrt(value);
  bool is_set = false;
  for (const std::uint32_t i : graph::parameters_of({&leaf, 1})) {
    if (i >= parameters.size() || model.parameters[i].start) continue;
    const graph::Bounds bounds = model.parameters[i].bounds;
    if (!(value > bounds.lower && value < bounds.upper)) continue;
    parameters[i] = value;
    is_set = true;
  }
  return is_set;
}

}  // namespace thetahat::marginal
