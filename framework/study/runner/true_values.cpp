#include "study/runner/true_values.hpp"

#include <algorithm>

namespace thetahat::runner {

TrueValues::TrueValues(const plan::MethodPlan& plan, const scenario::ScenarioData& data,
                       const graph::DataSet& shared)
    : shared_(shared) {
  Nodes values;
  for (const truth::Truth& truth : plan.truths)
    values.push_back(truth.value ? truth.value : plan.graph->constant(not_a_number));
  scenario::Slots slots = data.with_masks(scenario::slots_in(values));
  if (std::ranges::any_of(values, [](Node x) { return x->reads_rows || x->is_vector(); })) {
    if (data.population() != nullptr)
      population_.emplace(data, slots, scenario::DataGenerator::Rows::population);
    const graph::DataSet& source = population_ ? population_->data() : shared;
    all_ = RowList(source.capacity);
    rows_.emplace(source, row_choice(data, slots, plan.truth_condition ? all_ : plan.kept,
                                     plan.truth_condition));
    if (const std::optional<std::size_t> flag = data.condition_slot()) slots.insert(*flag);
  }
  varies_ =
      std::ranges::any_of(slots, [&](std::size_t slot) { return data.slots()[slot]->is_random; });
  tape_ = &evaluator_.emplace(rows_ ? rows_->data() : shared, plan.method.model.parameters.size())
               .compile(values);
  for (std::size_t i = 0; i < values.size(); ++i)
    places_.push_back(tape_->result(i) + plan.truths[i].row);
}

void TrueValues::load() {
  if (std::exchange(is_loaded_, true) && !varies_) return;
  if (population_) population_->generate(shared_.stream.replication);
  if (rows_) rows_->load();
  evaluator_.value().data_changed();
  tape_->run();
}

}  // namespace thetahat::runner
