// A way from a data set to a fit. SingleFit is the plain one, and those in `procedures` wrap
// others.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "inference/fit/fit.hpp"
#include "inference/solve/search.hpp"
#include "modelling/graph/evaluate/data_set.hpp"
#include "modelling/model/estimands.hpp"

namespace thetahat::fit {

/// Covariances that allow for the earlier fits which a method reads. The fit must have its bread.
class StackedErrors {
 public:
  virtual ~StackedErrors() = default;

  virtual std::vector<double> of_parameters(const Fit& fit) = 0;
  /// The estimands must last as long as this does.
  virtual std::vector<double> of_estimands(const Fit& fit,
                                           std::span<const model::Estimand> estimands) = 0;
};

/// What a procedure works on. All of it must outlive the procedure.
struct Context {
  Graph& graph;
  const graph::DataSet& data;
  const solve::Trace* trace = nullptr;
  /// Where each estimand's truth will be at each fit, for a posterior's `truth_cdf`; or empty.
  std::span<const double* const> truths;
  /// For each estimand, the value that a profile, a bootstrap or the estimator tests, or NaN; or
  /// empty.
  std::span<const double> null_values;
  bool is_lone_fit = false;  ///< and no replication of a study: it keeps its covariance and effects
  StackedErrors* stacked = nullptr;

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
