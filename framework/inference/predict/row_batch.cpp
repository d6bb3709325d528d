#include "inference/predict/row_batch.hpp"

#include <algorithm>
#include <cmath>

#include "inference/predict/level_effects.hpp"

namespace thetahat::predict {
namespace {

using Extra = model::Prediction::Extra;

Nodes all_nodes(const model::Prediction& prediction) {
  Nodes all = prediction.log_probabilities;
  all.insert(all.end(), prediction.inputs.begin(), prediction.inputs.end());
  all.insert(all.end(), prediction.operands.begin(), prediction.operands.end());
  for (const Nodes& keys : prediction.effect_keys) all.insert(all.end(), keys.begin(), keys.end());
  for (const Node node : {prediction.target, prediction.cdf, prediction.mean, prediction.variance,
                          prediction.quantile, prediction.log_density, prediction.censored_score,
                          prediction.decision, prediction.divergence}) {
    if (node) all.push_back(node);
  }
  return all;
}

Nodes all_frozen(const model::Prediction& prediction) {
  Nodes all = prediction.frozen;
  all.insert(all.end(), prediction.frozen_columns.begin(), prediction.frozen_columns.end());
  return all;
}

std::vector<numerics::Buffer> buffers_for(const model::Prediction& prediction) {
  std::vector<numerics::Buffer> buffers(
      prediction.slot_of_frozen(prediction.frozen_columns.size()));
  for (const Node node : graph::reachable(all_nodes(prediction))) {
    if (node->kind == graph::Kind::column) buffers[node->index].resize(RowBatch::most_rows);
  }
  for (std::size_t slot = prediction.first_slot; slot < buffers.size(); ++slot)
    buffers[slot].resize(RowBatch::most_rows);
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
      aggregates_(fitted.compile(all_frozen(prediction))),
      have_aggregates_parameters_(
          std::ranges::any_of(all_frozen(prediction), [](Node x) { return x->has_parameters(); })),
      buffers_(buffers_for(prediction)),
      data_(data_for(prediction, buffers_, fitted.data(), aggregates_)),
      evaluator_(data_, fitted.parameters().size() + prediction.new_level_normals) {}

void RowBatch::begin(std::span<const double> parameters) {
  std::ranges::copy(parameters, evaluator_.parameters().begin());
  std::ranges::copy(parameters.first(std::min(parameters.size(), fitted_.parameters().size())),
                    fitted_.parameters().begin());
  aggregates_.run();
  evaluator_.data_changed();
}

void RowBatch::set_parameters(std::span<const double> parameters) {
  std::ranges::copy(parameters, evaluator_.parameters().begin());
  if (!have_aggregates_parameters_) return;
  begin(parameters);
  load_frozen_columns();
}

void RowBatch::load_frozen_columns() {
  const numerics::Buffer& places = buffers_[prediction_.slot_of(Extra::row)];
  for (std::size_t k = 0; k < prediction_.frozen_columns.size(); ++k) {
    const double* const values = aggregates_.result(prediction_.frozen.size() + k);
    for (std::size_t i = 0; i < loaded_; ++i)
      buffers_[prediction_.slot_of_frozen(k)][i] = values[static_cast<std::size_t>(places[i])];
  }
}

void RowBatch::load(const graph::DataSet& data, std::span<const std::uint32_t> rows) {
  for (std::size_t slot = 0; slot < std::min(prediction_.first_slot, data.columns.size()); ++slot) {
    if (buffers_[slot].empty() || data.columns[slot] == nullptr) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) buffers_[slot][i] = data.columns[slot][rows[i]];
  }
  std::ranges::copy(rows, buffers_[prediction_.slot_of(Extra::row)].begin());
  loaded_ = rows.size();
  load_frozen_columns();
  set_rows(rows.size());
}

bool RowBatch::load_effects(const marginal::FittedEffects& fitted) {
  bool has_new_level = false;
  for (std::size_t e = 0; e < prediction_.effect_keys.size(); ++e) {
    std::vector<const double*> columns;
    for (const Node key : prediction_.effect_keys[e]) {
      tape_of(key).run();
      columns.push_back(tape_of(key).result(0));
    }
    std::vector<double> keys(columns.size());
    numerics::Buffer& values = buffers_[prediction_.slot_of(Extra::effects) + e];
    for (std::size_t i = 0; i < rows(); ++i) {
      for (std::size_t c = 0; c < keys.size(); ++c) keys[c] = columns[c][i];
      values[i] = effect_of_level(fitted.effects[e], keys);
      has_new_level = has_new_level || std::isnan(values[i]);
    }
  }
  evaluator_.data_changed();
  return has_new_level;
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
