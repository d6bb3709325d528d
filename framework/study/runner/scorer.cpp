#include "study/runner/scorer.hpp"

#include <algorithm>

namespace thetahat::runner {
namespace {

Nodes values_of(const truth::Losses& losses) {
  Nodes values;
  for (const truth::Loss& loss : losses.list) values.push_back(loss.value);
  return values;
}

/// With more estimands, the columns of a batch would take too much memory.
constexpr std::size_t most_estimands_in_batch = 100;

bool reads_no_data(Node node) {
  return !node->is_vector() && !node->reads_rows && !node->is_random &&
         node->kind != graph::Kind::drawn;
}

}  // namespace

Scorer::Scorer(const plan::MethodPlan& plan, const graph::DataSet& data)
    : count_(plan.losses.list.size()),
      evaluator_(data, plan.method.model.parameters.size() + 2 * plan.estimands.size()),
      batch_(data, most_at_once) {
  const Nodes values = values_of(plan.losses);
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
  if (plan.estimands.size() <= most_estimands_in_batch &&
      std::ranges::all_of(graph::reachable(values), reads_no_data) &&
      graph::BatchEvaluator::can_compile(values)) {
    batch_tape_ = &batch_.compile(values);
  } else {
    tape_ = &evaluator_.compile(values);
  }
}

void Scorer::score_with_data(store::Block& block, std::size_t place) {
  if (!needs_data()) return;
  for (const auto [parameter, estimand, field] : inputs_)
    evaluator_.parameters()[parameter] = block.column(estimand, field)[place];
  evaluator_.data_changed();
  tape_->run();
  for (std::size_t k = 0; k < count_; ++k) block.score(k)[place] = tape_->number(k);
}

void Scorer::score_without_data(store::Block& block, std::size_t first, std::size_t end) {
  for (; !needs_data() && count_ > 0 && first < end; first += most_at_once) {
    const std::size_t fits = std::min(most_at_once, end - first);
    for (const auto [parameter, estimand, field] : inputs_)
      std::copy_n(&block.column(estimand, field)[first], fits, batch_.parameter(parameter));
    batch_tape_->run(fits);
    for (std::size_t k = 0; k < count_; ++k)
      std::copy_n(batch_tape_->result(k), fits, &block.score(k)[first]);
  }
}

}  // namespace thetahat::runner
