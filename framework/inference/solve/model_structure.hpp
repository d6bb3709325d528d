// What the solver may know of a model beyond its objective: its kinks, mixtures, support
// constraints and starts.
#pragma once

#include "inference/solve/nonsmooth/kinks.hpp"
#include "modelling/model/log_density.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::solve {

/// All of it must outlive the solver. The solver overwrites the evaluator's parameters.
struct ModelStructure {
  Graph& graph;
  graph::Evaluator& evaluator;
  const model::Model& model;
  Node weights;  ///< or none
  Kinks& kinks;
  model::LogDensity& log_prior;
};

}  // namespace thetahat::solve
