#include "modelling/graph/evaluate/row_copy.hpp"

#include <set>

#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {

RowCopy::RowCopy(Graph& graph, Evaluator& whole, std::size_t capacity, std::size_t parameter_count)
    : graph_(graph),
      whole_(whole),
      data_{.capacity = capacity},
      evaluator_(data_, parameter_count) {}

Nodes RowCopy::copied(NodeSpan nodes) {
  std::set<Node, ById> read(nodes.begin(), nodes.end());
  for (const Node node : reachable(nodes)) {
    if (node->has_parameters()) read.insert(node->inputs.begin(), node->inputs.end());
  }
  Nodes fresh;
  for (const Node node : read) {
    if (node->stage == Stage::data && !stand_ins_.contains(node) &&
        (node->extent == per_row || node->extent == scalar))
      fresh.push_back(node);
  }
  if (!fresh.empty()) add_inputs(fresh);
  return substitute(nodes, [this](Node node) {
    const auto found = stand_ins_.find(node);
    return found == stand_ins_.end() ? Node() : found->second;
  });
}

void RowCopy::add_inputs(const Nodes& nodes) {
  const Tape& source = *sources_.emplace_back(&whole_.compile(nodes));
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const bool is_column = nodes[k]->is_vector();
    double* const copy = copies_.emplace_back(is_column ? data_.capacity + 1 : 1).data();
    std::vector<const double*>& slots = is_column ? data_.columns : data_.drawn;
    stand_ins_[nodes[k]] =
        is_column ? graph_.column(slots.size(), nodes[k]->is_logical) : graph_.drawn(slots.size());
    slots.push_back(copy);
    inputs_.push_back({source.result(k), copy, is_column});
  }
}

RowCopy::OwnColumn RowCopy::add_column() {
  double* const values = copies_.emplace_back(data_.capacity + 1).data();
  data_.columns.push_back(values);
  return {graph_.column(data_.columns.size() - 1), values};
}

Tape& RowCopy::compile_columns(Nodes nodes) {
  for (Node& node : nodes) node = broadcast(node, per_row);
  return evaluator_.compile(nodes);
}

void RowCopy::load(std::span<const std::uint32_t> rows) {
  for (Tape* source : sources_) source->run();
  data_.rows = rows.size();
  for (const auto& [source, copy, is_column] : inputs_) {
    if (!is_column) *copy = *source;
    for (std::size_t k = 0; is_column && k < rows.size(); ++k) copy[k] = source[rows[k]];
  }
  evaluator_.data_changed();
}

}  // namespace thetahat::graph
