#include "study/runner/scorer.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"

namespace thetahat::runner {
namespace {

Nodes values_of(const truth::Losses& losses) {
  Nodes values;
  for (const truth::Loss& loss : losses.list) values.push_back(loss.value);
  return values;
}

bool is_plain_arithmetic(Node node) {
  return !node->is_vector() &&
         (node->kind == graph::Kind::constant || node->kind == graph::Kind::parameter ||
          node->kind == graph::Kind::elementwise || is_alias(node->kind));
}

}  // namespace

Scorer::Scorer(const plan::MethodPlan& plan, const graph::DataSet& data)
    : count_(plan.losses.list.size()),
      is_by_block_(
          plan.estimands.size() <= 100 &&
          std::ranges::all_of(graph::reachable(values_of(plan.losses)), is_plain_arithmetic)),
      fits_{.capacity = numerics::tile_rows},
      evaluator_(is_by_block_ ? fits_ : data,
                 plan.method.model.parameters.size() + 2 * plan.estimands.size()) {
  Nodes values = values_of(plan.losses);
  const std::vector<std::uint32_t> read = graph::parameters_of(values);
  const auto add = [&](Input input) {
    if (std::ranges::binary_search(read, input.parameter)) inputs_.push_back(input);
  };
  auto next = static_cast<std::uint32_t>(plan.method.model.parameters.size());
  for (std::size_t i = 0; i < plan.estimands.size(); ++i) {
    if (plan.estimands[i].is_parameter && !plan.estimands[i].value->is_constant())
      add({plan.estimands[i].value->index, i, store::EstimandField::estimate});
    add({next++, i, store::EstimandField::estimate});
    add({next++, i, store::EstimandField::truth});
  }
  if (is_by_block_) {
    columns_.assign(inputs_.size(), numerics::Buffer(numerics::tile_rows));
    for (const numerics::Buffer& column : columns_) fits_.columns.push_back(column.data());
    values = graph::substitute(values, [&](Node node) {
      if (node->kind != graph::Kind::parameter) return Node();
      const auto input = std::ranges::find(inputs_, node->index, &Input::parameter);
      return input == inputs_.end() ? Node() : node->graph->column(input - inputs_.begin());
    });
    for (Node& value : values) value = broadcast(value, per_row);
  }
  tape_ = &evaluator_.compile(values);
}

void Scorer::score(store::Block& block, std::size_t place) {
  if (is_by_block_) return;
  for (const auto [parameter, estimand, field] : inputs_)
    evaluator_.parameters()[parameter] = block.column(estimand, field)[place];
  evaluator_.data_changed();
  tape_->run();
  for (std::size_t k = 0; k < count_; ++k) block.score(k)[place] = tape_->number(k);
}

void Scorer::finish(store::Block& block) {
  for (std::size_t first = 0; is_by_block_ && first < block.range().count;
       first += numerics::tile_rows) {
    fits_.rows = std::min(numerics::tile_rows, block.range().count - first);
    for (std::size_t j = 0; j < inputs_.size(); ++j)
      std::copy_n(&block.column(inputs_[j].estimand, inputs_[j].field)[first], fits_.rows,
                  columns_[j].begin());
    evaluator_.data_changed();
    tape_->run();
    for (std::size_t k = 0; k < count_; ++k)
      std::copy_n(tape_->result(k), fits_.rows, &block.score(k)[first]);
  }
}

}  // namespace thetahat::runner
