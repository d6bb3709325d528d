#include "inference/posterior/estimand_values.hpp"

namespace thetahat::posterior {

EstimandValues::EstimandValues(graph::Evaluator& evaluator,
                               const std::vector<model::Estimand>& estimands,
                               PosteriorDensity& density, Relabelling& relabelling)
    : evaluator_(evaluator), estimands_(estimands), density_(density), relabelling_(relabelling) {
  Nodes nodes;
  for (const model::Estimand& estimand : estimands) nodes.push_back(estimand.value);
  tape_ = &evaluator.compile(nodes);
  for (std::size_t i = 0; i < nodes.size(); ++i)
    values_.push_back(tape_->result(i) + (nodes[i]->is_vector() ? estimands[i].row : 0));
}

std::span<const double> EstimandValues::parameters_at(const double* point) {
  density_.to_parameters(point);
  relabelling_.put_in_order();
  return evaluator_.parameters();
}

void EstimandValues::compute_at(const double* point) {
  parameters_at(point);
  tape_->run();
}

}  // namespace thetahat::posterior
