#include "inference/solve/starts/row_sample.hpp"

#include <algorithm>
#include <set>

#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {

RowSample::RowSample(const ModelStructure& structure)
    : structure_(structure),
      variable_(structure.graph.parameter(structure.model.parameters.size())),
      copies_(1, numerics::Buffer(most_rows)),
      data_{.capacity = most_rows, .columns = {copies_[0].data()}},
      evaluator_(data_, structure.model.parameters.size()),
      stand_ins_{{variable_, structure.graph.column(0)}} {
  const Node weights = structure.weights ? structure.weights : structure.graph.constant(1);
  sources_.push_back(&structure.evaluator.compile(Nodes{broadcast(weights, per_row)}));
}

graph::Tape& RowSample::compile(NodeSpan nodes) {
  std::set<Node, graph::ById> read(nodes.begin(), nodes.end());
  for (const Node node : graph::reachable(nodes)) {
    if (node->has_parameters()) read.insert(node->inputs.begin(), node->inputs.end());
  }
  Nodes fresh;
  for (const Node node : read) {
    if (node->stage == graph::Stage::data && !stand_ins_.contains(node) &&
        (node->extent == per_row || node->extent == scalar))
      fresh.push_back(node);
  }
  add_inputs(fresh);

  Nodes results = graph::substitute(nodes, [this](Node node) {
    const auto found = stand_ins_.find(node);
    return found == stand_ins_.end() ? Node() : found->second;
  });
  for (Node& result : results) result = broadcast(result, per_row);
  return evaluator_.compile(results);
}

void RowSample::add_inputs(const Nodes& nodes) {
  if (nodes.empty()) return;
  const graph::Tape& source = *sources_.emplace_back(&structure_.evaluator.compile(nodes));
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const bool is_column = nodes[k]->is_vector();
    double* const copy = copies_.emplace_back(is_column ? most_rows : 1).data();
    std::vector<const double*>& slots = is_column ? data_.columns : data_.drawn;
    stand_ins_[nodes[k]] = is_column ? structure_.graph.column(slots.size(), nodes[k]->is_logical)
                                     : structure_.graph.drawn(slots.size());
    slots.push_back(copy);
    inputs_.push_back({source.result(k), copy, is_column});
  }
}

void RowSample::load() {
  for (graph::Tape* source : sources_) source->run();
  const double* const weights = sources_[0]->result(0);
  chosen_.clear();
  for (std::uint32_t row = 0; row < structure_.evaluator.data().rows; ++row) {
    if (weights[row] > 0) chosen_.push_back(row);
  }
  if (const std::size_t count = chosen_.size(); count > most_rows) {
    // One row at random from each stretch, as equal steps could follow a period of the data.
    for (std::uint32_t k = 0; k < most_rows; ++k) {
      const std::size_t first = k * count / most_rows;
      const auto length = static_cast<double>((k + 1) * count / most_rows - first);
      chosen_[k] =
          chosen_[first + static_cast<std::size_t>(numerics::uniform_at({}, 0, k, 0) * length)];
    }
    chosen_.resize(most_rows);
  }
  data_.rows = chosen_.size();
  weights_.resize(data_.rows);
  for (std::size_t k = 0; k < data_.rows; ++k) weights_[k] = weights[chosen_[k]];
  for (const auto& [source, copy, is_column] : inputs_) {
    if (!is_column) *copy = *source;
    for (std::size_t k = 0; is_column && k < data_.rows; ++k) copy[k] = source[chosen_[k]];
  }
  evaluator_.data_changed();
}

void RowSample::set_parameters(std::span<const double> parameters) {
  std::ranges::copy(parameters, evaluator_.parameters().begin());
}

void RowSample::set_variable(std::span<const double> values) {
  std::ranges::copy(values, copies_[0].begin());
  evaluator_.data_changed();
}

}  // namespace thetahat::solve
