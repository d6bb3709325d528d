// Whether a posterior is improper: whether a parameter with a flat prior has as much mass far out
// as near by. Its marginal density is followed outward by Laplace's method (Tierney and Kadane
// 1986).
//
// Logs and logits that have priors are held, since a posterior that is improper given them is so
// without. Hessians are differences of the gradient, so it also works after `decouple`.
#pragma once

#include "common.hpp"

namespace thetahat::bayes {

/// Throws a Failure if it is. `point` is near the top of the posterior, and was reached from
/// `start`.
void require_proper(sdk::Model model, const Numbers& start, const Numbers& point);

}  // namespace thetahat::bayes
