#include "study/plot_data/fitted_model.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/algebra.hpp"

namespace thetahat::plot_data {

// The golden ratio moves the row within its stretch, so that no period in the data can beat against
// the stride.
std::vector<std::size_t> sampled_rows(std::size_t rows) {
  std::vector<std::size_t> chosen(std::min(rows, FittedModel::most_rows));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::size_t first = i * rows / chosen.size(), end = (i + 1) * rows / chosen.size();
    const double share = std::fmod(0.6180339887498949 * static_cast<double>(i), 1);
    chosen[i] = first + static_cast<std::size_t>(share * static_cast<double>(end - first));
  }
  return chosen;
}

RowSet RowSet::pick(const std::vector<std::size_t>& rows) const {
  RowSet picked{rows.size()};
  for (const auto& [slot, values] : columns) {
    numerics::Buffer& copy = picked.columns[slot];
    copy.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) copy[i] = values[rows[i]];
  }
  return picked;
}

FittedModel::FittedModel(Graph& graph, graph::Evaluator& evaluator, std::vector<Numbers> points)
    : graph_(graph), evaluator_(evaluator), points_(std::move(points)) {}

RowSet FittedModel::sample(NodeSpan nodes) {
  const graph::DataSet& data = evaluator_.data();
  const std::vector<std::size_t> places = sampled_rows(data.rows);
  RowSet rows{places.size(), {{row_slot(), numerics::Buffer(places.begin(), places.end())}}};
  for (const Node node : graph::reachable(nodes)) {
    if (node->kind != graph::Kind::column || node->extent != per_row) continue;
    numerics::Buffer& values = rows.columns[node->index];
    values.resize(rows.count);
    for (std::size_t i = 0; i < rows.count; ++i) values[i] = data.columns[node->index][places[i]];
  }
  Nodes frozen;
  detached(nodes, frozen);
  if (across_rows_.empty()) return rows;
  graph::Tape& tape = evaluator_.compile(across_rows_);
  set_mean_point();
  tape.run();
  for (std::size_t k = 0; k < across_rows_.size(); ++k) {
    numerics::Buffer& values = rows.columns[value_slot() + 1 + k];
    for (const std::size_t place : places) values.push_back(tape.result(k)[place]);
  }
  return rows;
}

void FittedModel::set_mean_point() {
  const std::span<double> mean = evaluator_.parameters();
  std::ranges::fill(mean, 0);
  for (const Numbers& point : points_) {
    for (std::size_t j = 0; j < point.size(); ++j)
      mean[j] += point[j] / static_cast<double>(points_.size());
  }
}

RowSet FittedModel::with_values(RowSet rows, const Numbers& values) const {
  rows.count = values.size();
  rows.columns[value_slot()] = numerics::Buffer(values.begin(), values.end());
  return rows;
}

Nodes FittedModel::detached(NodeSpan nodes, Nodes& frozen) {
  return graph::substitute(nodes, [&](Node node) {
    if (node->kind == graph::Kind::counter && node->extent == per_row)
      return graph_.column(row_slot());
    if (node->extent == graph::all_rows) return node;
    if (node->kind == graph::Kind::across_rows) {
      const std::size_t k = std::ranges::find(across_rows_, node) - across_rows_.begin();
      if (k == across_rows_.size()) across_rows_.push_back(node);
      return graph_.column(value_slot() + 1 + k);
    }
    const bool is_over_rows =
        is_reduction(node->kind) && node->inputs[0]->extent >= graph::all_rows;
    if (!is_over_rows && node->kind != graph::Kind::row_count) return Node();
    frozen.push_back(node);
    return graph_.drawn(evaluator_.data().drawn.size() + frozen.size() - 1);
  });
}

std::vector<std::size_t> FittedModel::covariates(NodeSpan nodes) {
  Nodes frozen;
  std::vector<std::size_t> slots;
  for (const Node node : graph::reachable(detached(nodes, frozen))) {
    if (node->kind == graph::Kind::column) slots.push_back(node->index);
  }
  return slots;
}

void FittedModel::evaluate(Node node, const RowSet& rows,
                           const std::function<void(const double*)>& visit) {
  constexpr std::size_t most_values = 40'000, fewest_points = 20;
  if (rows.count == 0) return;
  Nodes frozen;
  const Node result = broadcast(detached({&node, 1}, frozen)[0], per_row);
  graph::Tape& aggregates = evaluator_.compile(frozen);

  graph::DataSet data{rows.count, rows.count,
                      std::vector<const double*>(value_slot() + 1 + across_rows_.size()),
                      evaluator_.data().drawn};
  for (const auto& [slot, values] : rows.columns) data.columns[slot] = values.data();
  for (std::size_t i = 0; i < frozen.size(); ++i) data.drawn.push_back(aggregates.result(i));
  graph::Evaluator evaluator(data, evaluator_.parameters().size());
  graph::Tape& tape = evaluator.compile({&result, 1});

  const std::size_t count = std::min(node->has_parameters() ? points_.size() : 1,
                                     std::max(most_values / rows.count, fewest_points));
  for (std::size_t k = 0; k < count; ++k) {
    const Numbers& point = points_[(2 * k + 1) * points_.size() / (2 * count)];
    std::ranges::copy(point, evaluator_.parameters().begin());
    std::ranges::copy(point, evaluator.parameters().begin());
    aggregates.run();
    if (std::ranges::any_of(frozen, [](Node each) { return each->has_parameters(); }))
      evaluator.data_changed();
    tape.run();
    visit(tape.result(0));
  }
}

Numbers FittedModel::average(Node node, const RowSet& rows) {
  Numbers sums(rows.count);
  double count = 0;
  evaluate(node, rows, [&](const double* values) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i];
    ++count;
  });
  for (double& sum : sums) sum /= count;
  return sums;
}

Numbers evenly_spaced(double from, double to, std::size_t count) {
  Numbers numbers(count);
  for (std::size_t i = 0; i < count; ++i)
    numbers[i] = std::lerp(from, to, static_cast<double>(i) / static_cast<double>(count - 1));
  return numbers;
}

}  // namespace thetahat::plot_data
