// A way from a data set to a fit. SingleFit is the plain one, and those in `procedures` wrap
// others.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "inference/fit/fit.hpp"
#include "inference/solve/search.hpp"
#include "modelling/graph/evaluate/data_set.hpp"

namespace thetahat::fit {

/// What a procedure works on. All of it must outlive the procedure.
struct Context {
  Graph& graph;
  const graph::DataSet& data;
  const solve::Trace* trace = nullptr;
  /// Where each estimand's truth will be at each fit, for a posterior's `truth_cdf`; or empty.
  std::span<const double* const> truths;
  /// For each estimand, the value that a profile or a bootstrap tests, or NaN; or empty.
  std::span<const double> null_values;
  bool is_lone_fit = false;  ///< and no replication of a study: it keeps its covariance and effects

  /// For fits to other data, whose results are not compared with the truth.
  Context on(const graph::DataSet& other) const { return {graph, other, trace}; }
};

class Procedure {
 public:
  virtual ~Procedure() = default;

  /// Fits the context's data as they are now. The fit lasts until the next call.
  virtual const Fit& fit() = 0;
};

/// Throws a PluginError if a plugin refuses the method.
using ProcedureMaker = std::function<std::unique_ptr<Procedure>(const Context&)>;

}  // namespace thetahat::fit
