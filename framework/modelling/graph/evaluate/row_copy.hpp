// Chosen rows of a data set, in a chosen order, with an evaluator of their own.
#pragma once
#include <deque>
#include <map>
#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::graph {

class RowCopy {
 public:
  /// A column that is not in the data, and whose values the owner writes.
  struct OwnColumn {
    Node node;
    double* values;
  };

  /// `whole` has all the rows, and must outlive it.
  RowCopy(Graph& graph, Evaluator& whole, std::size_t capacity, std::size_t parameter_count);

  /// The same nodes for this evaluator. What is free of parameters keeps the value that it has in
  /// the whole data, so aggregates and row numbers do too. They have their values after a `load`.
  Nodes copied(NodeSpan nodes);
  OwnColumn add_column();
  /// A tape of nodes for this evaluator, each as a column.
  Tape& compile_columns(Nodes nodes);

  /// A row may come more than once.
  void load(std::span<const std::uint32_t> rows);

  Evaluator& evaluator() { return evaluator_; }
  std::size_t rows() const { return data_.rows; }
  std::size_t capacity() const { return data_.capacity; }

 private:
  /// A value of the whole data, and where its copy goes.
  struct Input {
    const double* source;
    double* copy;
    bool is_column;
  };

  void add_inputs(const Nodes& nodes);

  Graph& graph_;
  Evaluator& whole_;
  std::deque<numerics::Buffer> copies_;
  DataSet data_;
  Evaluator evaluator_;
  std::map<Node, Node, ById> stand_ins_;
  std::vector<Tape*> sources_;
  std::vector<Input> inputs_;
};

}  // namespace thetahat::graph
