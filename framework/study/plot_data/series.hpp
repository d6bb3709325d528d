// An outcome in the order of its rows, and the autocorrelation that its model has left.
#pragma once

#include <optional>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/statements.hpp"
#include "study/store/plot_data.hpp"

namespace thetahat::plot_data {

/// At the evaluator's parameters. Nothing for an outcome without lags, or without a mean.
std::optional<store::SeriesPlot> plot_series(graph::Evaluator& evaluator,
                                             const model::Observation& observation, double level);

}  // namespace thetahat::plot_data
