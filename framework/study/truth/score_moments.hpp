// The mean and the variance of the score, at the truth, of one simulated column of a data set.
#pragma once

#include <vector>

#include "study/scenario/scenario_data.hpp"

namespace thetahat::truth {

/// The mean of a data set's score, and of its outer product. NaN where there is none.
struct ScoreMoments {
  explicit ScoreMoments(std::size_t size) : mean(size), product(size * size) {}
  std::vector<double> mean, product;
};

/// For `rows` draws from one distribution, by a sum or an integral. `slopes[a][j]` is the
/// derivative of its operand a by unknown j. Operands and slopes are constants.
ScoreMoments integrated_moments(const distributions::Distribution& distribution,
                                const std::vector<Nodes>& slopes, std::size_t rows);

/// Averaged over the scenario's first data sets. `scores[j]` is a row's score for unknown j.
ScoreMoments simulated_moments(const Nodes& scores, const scenario::ScenarioData& data,
                               std::uint32_t data_sets);

}  // namespace thetahat::truth
