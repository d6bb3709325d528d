// Values of a parameter near which a posterior may have a peak too narrow for a grid to meet: where
// a component of its prior lies, and at the data that it is compared with. See th_prior.
#pragma once

#include <map>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::posterior {

class TrialValues {
 public:
  TrialValues(graph::Evaluator& evaluator, const model::Model& model)
      : evaluator_(evaluator), model_(model) {}

  /// At most `room` values of a working parameter, given the evaluator's other parameters.
  std::vector<double> of(std::uint32_t parameter, std::size_t room);

 private:
  /// Its tape has the quantiles, and then the columns.
  struct Compiled {
    graph::Tape* tape;
    std::size_t quantiles, columns;
  };

  Compiled compile(std::uint32_t parameter);

  graph::Evaluator& evaluator_;
  const model::Model& model_;
  std::map<std::uint32_t, Compiled> compiled_;
};

/// A TH_PRIOR for each parameter.
std::vector<std::uint8_t> prior_kinds(const model::Model& model);

}  // namespace thetahat::posterior
