// The rows of a data set as an estimator plugin sees them: as they are, with their weights; or
// written out, each as often as its count says.
#pragma once

#include <cstdint>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::fit {

class LentRows {
 public:
  /// With `counts`, which may be none, the rows are written out.
  LentRows(graph::Evaluator& evaluator, Node counts);

  /// For a new data set. Throws a PluginError if there are too many rows to write out.
  void load() {
    if (are_written_out()) list_origins();
  }

  bool are_written_out() const { return counts_ != nullptr; }
  std::size_t size() const { return are_written_out() ? origins_.size() : data_.rows; }

  /// Copies a column of the data set to the `size` numbers at `out`.
  void copy(const double* column, double* out) const;

 private:
  void list_origins();

  const graph::DataSet& data_;
  graph::Tape* counts_;
  std::vector<std::uint32_t> origins_;  ///< the data set's row behind each one that is written out
};

}  // namespace thetahat::fit
