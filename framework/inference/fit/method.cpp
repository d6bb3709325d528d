#include "inference/fit/method.hpp"

#include <algorithm>

#include "inference/solve/nonsmooth/kinks.hpp"

namespace thetahat::fit {

std::size_t parameter_estimand_count(const Method& method) {
  return std::ranges::count(method.estimands, true, &model::Estimand::is_parameter);
}

Nodes kinks_of(const Method& method) {
  return method.traits.has_kinks_smoothed() ? solve::kinks_of(method.model) : Nodes();
}

bool has_influences(const Method& method) {
  return method.model.parameters.empty() ||
         (!method.has_own_objective && !method.traits.has_own_likelihood &&
          !method.traits.solves_equations && !method.traits.gives_posterior &&
          !method.model.marginal && method.model.change_points.empty() && kinks_of(method).empty());
}

}  // namespace thetahat::fit
