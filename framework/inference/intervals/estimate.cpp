#include "inference/intervals/estimate.hpp"

#include <cmath>

namespace thetahat::intervals {

void set_wald_interval(Estimate& estimate, graph::Bounds domain, double critical_value) {
  const double x = estimate.value;
  const double margin = critical_value * estimate.se;
  const double above = x - domain.lower;
  const double below = domain.upper - x;
  if (domain.is_whole_line() || !(above > 0 && below > 0)) {
    estimate.lower = x - margin;
    estimate.upper = x + margin;
    return;
  }
  const double factor = std::exp(margin / above + margin / below);
  if (below == infinity) {
    estimate.lower = domain.lower + above / factor;
    estimate.upper = domain.lower + above * factor;
  } else if (above == infinity) {
    estimate.lower = domain.upper - below * factor;
    estimate.upper = domain.upper - below / factor;
  } else {
    const double width = domain.upper - domain.lower;
    estimate.lower = domain.lower + width / (1 + below / above * factor);
    estimate.upper = domain.lower + width / (1 + below / above / factor);
  }
}

}  // namespace thetahat::intervals
