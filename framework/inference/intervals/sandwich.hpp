// Standard errors that hold though the model is wrong (Huber 1967, White 1982).
#pragma once

#include <span>

#include "inference/solve/solution.hpp"
#include "modelling/model/row_scores.hpp"

namespace thetahat::intervals {

/// Replaces the model's own covariance V by V (sum of s s') V, where s is the score of a row or a
/// cluster. It has no small-sample factor: it is HC0, or CR0. Gives false, and changes nothing, if
/// there is only one cluster.
bool make_sandwich(model::RowScores& scores, std::span<const double> parameters,
                   solve::Covariance& covariance);

}  // namespace thetahat::intervals
