// The peaks of a posterior, by searches from the model's start and from points scattered widely.
#pragma once

#include "normal.hpp"
#include "random.hpp"

namespace thetahat::bayes {

struct Mode {
  Normal normal;    ///< Laplace's approximation there
  double log_mass;  ///< the log of that approximation's integral
};

/// The modes found, the heaviest first; none if no search ends where the Hessian is negative
/// definite. `point` comes as a feasible start, and is left where the search from that start ended.
std::vector<Mode> find_modes(sdk::Model model, const NegativeLogPosterior& target, Numbers& point,
                             Random& random);

/// For each coordinate, whether it is a log or a logit.
std::vector<bool> transformed_coordinates(sdk::Model model);

}  // namespace thetahat::bayes
