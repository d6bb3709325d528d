// How many of a row's count are drawn. Each function inverts the uniform u from the mode outwards,
// which takes about one sd of steps.
#pragma once

namespace thetahat::procedures {

double binomial_draw(double trials, double p, double u);

/// How many of the `marked` are among `drawn` that are taken from `all` without replacement.
double hypergeometric_draw(double all, double marked, double drawn, double u);

}  // namespace thetahat::procedures
