// Cross-validation's folds (Stone 1974). A row is held out by giving it a weight of 0, and the rows
// of a cluster stay together.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "inference/fit/procedure.hpp"
#include "inference/predict/risks.hpp"
#include "inference/procedures/sampling_units.hpp"

namespace thetahat::procedures {

/// A weight for each row of a data set.
using Weights = std::vector<double>;

/// Procedures that read their weights from the slot after the data's last.
class Refits {
 public:
  Refits(std::vector<fit::ProcedureMaker> makers, const fit::Context& context);

  /// Fits one of them to the context's data, with these weights.
  const fit::Fit& fit(std::size_t which, const Weights& weights);

 private:
  const graph::DataSet& original_;
  numerics::Buffer weights_;
  graph::DataSet data_;
  fit::Context context_;
  std::vector<fit::ProcedureMaker> makers_;
  std::vector<std::unique_ptr<fit::Procedure>> procedures_;  ///< each made when it is first fitted
};

class Folds {
 public:
  /// `weights` and `cluster` may be none.
  Folds(const fit::Context& context, Node weights, Node cluster)
      : data_(context.data), grouping_(context, weights, cluster) {}

  /// For a new data set.
  void load();
  predict::Cases all_cases() const { return {data_, rows_, weights_.data()}; }

  /// Calls `visit(training weights, held-out cases)` for each of `count` folds, for as long as that
  /// gives true. Each `purpose` has its own random split.
  bool for_each(std::size_t count, const char* purpose,
                const std::function<bool(const Weights&, const predict::Cases&)>& visit) const;

 private:
  const graph::DataSet& data_;
  Grouping grouping_;
  Weights weights_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace thetahat::procedures
