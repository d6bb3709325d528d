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

}  // namespace thetahat::fit
