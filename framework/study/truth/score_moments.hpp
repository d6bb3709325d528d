// The first two moments of the score, the gradient of the log-likelihood, at the truth and for one
// simulated column. The second moment is the column's Fisher information.
#pragma once

#include <vector>

#include "study/scenario/scenario_data.hpp"

namespace thetahat::truth {

/// E[s] and E[s s'] for the score s of a whole data set. NaN for a moment that does not exist.
struct ScoreMoments {
  explicit ScoreMoments(std::size_t size) : mean(size), product(size * size) {}
  std::vector<double> mean, product;
};

/// The moments for `rows` independent draws from `distribution`, by a sum or an integral.
/// `jacobian[a][j]` is the derivative of operand a by unknown j. Both must be constants.
ScoreMoments integrated_moments(const distributions::Distribution& distribution,
                                const std::vector<Nodes>& jacobian, std::size_t rows);

/// The moments by Monte Carlo, over the scenario's first `data_sets` replications. `scores[j]` is a
/// row's score for unknown j.
ScoreMoments simulated_moments(const Nodes& scores, const scenario::ScenarioData& data,
                               std::uint32_t data_sets);

}  // namespace thetahat::truth
