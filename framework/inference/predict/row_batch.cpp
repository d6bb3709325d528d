#include "inference/predict/row_batch.hpp"

#include <algorithm>

namespace thetahat::predict {
namespace {

using Extra = model::Prediction::Extra;

Nodes all_nodes(const model::Prediction& prediction) {
  Nodes all = prediction.log_probabilities;
  all.insert(all.end(), prediction.inputs.begin(), prediction.inputs.end());
  all.insert(all.end(), prediction.operands.begin(), prediction.operands.end());
  for (const Node node : {prediction.target, prediction.cdf, prediction.mean, prediction.variance,
                          prediction.quantile, prediction.log_density, prediction.censored_score,
                          prediction.decision, prediction.divergence}) {
    if (node) all.push_back(node);
  }
  return all;
}

std::vector<numerics::Buffer> buffers_for(const model::Prediction& prediction) {
  std::vector<numerics::Buffer> buffers(prediction.slot_of(Extra::decision) + 1);
  for (const Node node : graph::reachable(all_nodes(prediction))) {
    if (node->kind == graph::Kind::column) buffers[node->index].resize(RowBatch::most_rows);
  }
  for (const Extra extra : {Extra::row, Extra::at, Extra::decision})
    buffers[prediction.slot_of(extra)].resize(RowBatch::most_rows);
  return buffers;
}

graph::DataSet data_for(const model::Prediction& prediction,
                        const std::vector<numerics::Buffer>& buffers, const graph::DataSet& fitted,
                        const graph::Tape& aggregates) {
  graph::DataSet data{.capacity = RowBatch::most_rows, .drawn = fitted.drawn};
  for (const numerics::Buffer& buffer : buffers) data.columns.push_back(buffer.data());
  data.drawn.resize(prediction.first_slot);
  for (std::size_t i = 0; i < prediction.frozen.size(); ++i)
    data.drawn.push_back(aggregates.result(i));
  return data;
}

}  // namespace

RowBatch::RowBatch(const model::Prediction& prediction, graph::Evaluator& fitted)
    : prediction_(prediction),
      fitted_(fitted),
      aggregates_(fitted.compile(prediction.frozen)),
      have_aggregates_parameters_(
          std::ranges::any_of(prediction.frozen, [](Node x) { return x->has_parameters(); })),
      buffers_(buffers_for(prediction)),
      data_(data_for(prediction, buffers_, fitted.data(), aggregates_)),
      evaluator_(data_, fitted.parameters().size()) {}

void RowBatch::begin(std::span<const double> parameters) {
  std::ranges::copy(parameters, evaluator_.parameters().begin());
  std::ranges::copy(parameters, fitted_.parameters().begin());
  aggregates_.run();
  evaluator_.data_changed();
}

void RowBatch::set_parameters(std::span<const double> parameters) {
  if (have_aggregates_parameters_) return begin(parameters);
  std::ranges::copy(parameters, evaluator_.parameters().begin());
}

void RowBatch::load(const graph::DataSet& data, std::span<const std::uint32_t> rows) {
  for (std::size_t slot = 0; slot < std::min(prediction_.first_slot, data.columns.size()); ++slot) {
    if (buffers_[slot].empty() || data.columns[slot] == nullptr) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) buffers_[slot][i] = data.columns[slot][rows[i]];
  }
  std::ranges::copy(rows, buffers_[prediction_.slot_of(Extra::row)].begin());
  set_rows(rows.size());
}

void RowBatch::set_rows(std::size_t count) {
  data_.rows = count;
  evaluator_.data_changed();
}

void RowBatch::set(Extra column, const double* values) {
  std::copy_n(values, rows(), buffers_[prediction_.slot_of(column)].begin());
  evaluator_.data_changed();
}

graph::Tape& RowBatch::tape_of(Node node) {
  graph::Tape*& tape = tapes_[node];
  if (tape == nullptr) tape = &evaluator_.compile({&node, 1});
  return *tape;
}

}  // namespace thetahat::predict
