#include "inference/solve/starts/row_sample.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {

RowSample::RowSample(const ModelStructure& structure)
    : copy_(structure.graph, structure.evaluator, most_rows, structure.model.parameters.size()),
      variable_(structure.graph.parameter(structure.model.parameters.size())),
      variable_column_(copy_.add_column()),
      whole_(structure.evaluator),
      all_weights_(whole_.compile(Nodes{broadcast(
          structure.weights ? structure.weights : structure.graph.constant(1), per_row)})) {}

graph::Tape& RowSample::compile(NodeSpan nodes) {
  return copy_.compile_columns(graph::substitute(copy_.copied(nodes), [this](Node node) {
    return node == variable_ ? variable_column_.node : Node();
  }));
}

void RowSample::load() {
  all_weights_.run();
  const double* const weights = all_weights_.result(0);
  chosen_.clear();
  for (std::uint32_t row = 0; row < whole_.data().rows; ++row) {
    if (weights[row] > 0) chosen_.push_back(row);
  }
  if (const std::size_t count = chosen_.size(); count > most_rows) {
    // One row at random from each stretch, as equal steps could follow a period of the data.
    for (std::uint32_t k = 0; k < most_rows; ++k) {
      const std::size_t first = k * count / most_rows;
      const std::size_t end = (k + 1) * count / most_rows;
      const auto length = static_cast<double>(end - first);
      chosen_[k] =
          chosen_[first + static_cast<std::size_t>(numerics::uniform_at({}, 0, k, 0) * length)];
    }
    chosen_.resize(most_rows);
  }
  weights_.clear();
  for (const std::uint32_t row : chosen_) weights_.push_back(weights[row]);
  copy_.load(chosen_);
}

void RowSample::set_parameters(std::span<const double> parameters) {
  std::ranges::copy(parameters, copy_.evaluator().parameters().begin());
}

void RowSample::set_variable(std::span<const double> values) {
  std::ranges::copy(values, variable_column_.values);
  copy_.evaluator().data_changed();
}

}  // namespace thetahat::solve
