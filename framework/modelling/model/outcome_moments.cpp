#include "modelling/model/outcome_moments.hpp"

namespace thetahat::model {

std::optional<OutcomeMoments> outcome_moments(const Model& model) {
  if (model.observations.size() != 1) return std::nullopt;
  const distributions::Distribution& family = *model.observations[0].distribution;
  if (family.length() > 0 || family.category_count() > 2 || !family.parts().empty())
    return std::nullopt;
  const Nodes mean = family.mean();
  const Nodes variance = family.variance();
  if (mean.empty() || variance.empty()) return std::nullopt;
  return OutcomeMoments{model.observations[0].outcome, mean[0], variance[0]};
}

}  // namespace thetahat::model
