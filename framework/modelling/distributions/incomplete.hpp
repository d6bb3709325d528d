// The likelihood of a statement in rows that may miss some of its values.
#pragma once

#include "modelling/distributions/distribution.hpp"

namespace thetahat::distributions {

/// `present` has a condition for each element of the outcome. A row is scored only if all hold; but
/// a multivariate normal scores the elements for which they do. Missing values must have been
/// replaced by any that are possible. It serves only for a likelihood.
DistributionPointer make_incomplete(DistributionPointer whole, Nodes present);

/// A draw of a multivariate normal's missing elements, given the others of `x`.
Nodes sample_given_present(const Distribution& normal, NodeSpan x, NodeSpan present, Draws& draws);

inline bool is_multivariate_normal(const Distribution& distribution) {
  return distribution.length() > 0 && distribution.outcome_form() == TH_FORM_NORMAL;
}

}  // namespace thetahat::distributions
