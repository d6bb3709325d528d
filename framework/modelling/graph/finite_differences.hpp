#pragma once

#include "modelling/graph/graph.hpp"

namespace thetahat::graph {

/// A kernel that knows only its values, and takes derivatives by central differences.
class DifferencedKernel : public Kernel {
 public:
  void evaluate(const th_batch& batch) const final;

 private:
  /// Fills batch.value. The batch never asks for a derivative.
  virtual void evaluate_values(const th_batch& batch) const = 0;
};

}  // namespace thetahat::graph
