#include "inference/fit/method.hpp"

#include "inference/solve/nonsmooth/kinks.hpp"

namespace thetahat::fit {

Nodes kinks_of(const Method& method) {
  return method.traits.has_kinks_smoothed() ? solve::kinks_of(method.model) : Nodes();
}

}  // namespace thetahat::fit
