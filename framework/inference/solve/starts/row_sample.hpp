// Some of the rows, on which starts are worked out at a cost that does not grow with the data.
#pragma once
#include <vector>

#include "inference/solve/model_structure.hpp"
#include "modelling/graph/evaluate/row_copy.hpp"

namespace thetahat::solve {

class RowSample {
 public:
  static constexpr std::size_t most_rows = 512;

  explicit RowSample(const ModelStructure& structure);

  /// A tape with a column of the sample's rows for each node. What is free of parameters has the
  /// value that it has in the whole data. All tapes must be compiled before `load`.
  graph::Tape& compile(NodeSpan nodes);
  /// Takes rows from all through the data as they are now, leaving out those without weight.
  void load();

  std::size_t rows() const { return chosen_.size(); }
  double weight(std::size_t row) const { return weights_[row]; }
  void set_parameters(std::span<const double> parameters);

  /// A node that stands for a column of the caller's own, whose values `set_variable` gives.
  Node variable() const { return variable_; }
  void set_variable(std::span<const double> values);

 private:
  graph::RowCopy copy_;
  Node variable_;
  graph::RowCopy::OwnColumn variable_column_;
  graph::Evaluator& whole_;
  graph::Tape& all_weights_;
  std::vector<std::uint32_t> chosen_;
  std::vector<double> weights_;
};

}  // namespace thetahat::solve
