// A centred intercept runs off with any slope, though the user's own intercept may stay finite; and
// it may stay finite while the user's runs off.
#pragma once

#include "inference/solve/model_structure.hpp"
#include "inference/solve/termination.hpp"

namespace thetahat::solve {

class RunningOff {
 public:
  explicit RunningOff(const ModelStructure& structure) : structure_(structure) {}

  /// The same termination, but naming those of the user's parameters that run off.
  Termination in_users_parameters(Termination termination);

 private:
  const ModelStructure& structure_;
  graph::Tape* users_ = nullptr;  ///< the user's parameters, which are linear in the working ones
};

}  // namespace thetahat::solve
