#include "study/scenario/data_sets.hpp"

namespace thetahat::scenario {

namespace {

graph::DataSet room_for_sample(const ScenarioData& scenario,
                               std::vector<numerics::Buffer>& columns) {
  graph::DataSet sample{
      .rows = scenario.rows(), .capacity = scenario.rows(), .stream = {scenario.stream_key()}};
  columns.assign(scenario.table().columns().size(), numerics::Buffer(scenario.rows() + 1));
  for (const numerics::Buffer& column : columns) sample.columns.push_back(column.data());
  return sample;
}

}  // namespace

graph::DataSet given_rows(const ScenarioData& scenario, std::vector<numerics::Buffer>& gathered) {
  const std::size_t size =
      scenario.population() != nullptr ? scenario.table_rows().size() : scenario.rows();
  graph::DataSet given{.rows = size, .capacity = size};
  given.stream.key = scenario.stream_key();
  const RowList& rows = scenario.table_rows();
  for (const data::Column& column : scenario.table().columns()) {
    if (!rows.is_all())
      rows.gather(column.values.data(), gathered.emplace_back(rows.size()).data());
    given.columns.push_back(rows.is_all() ? column.values.data() : gathered.back().data());
  }
  return given;
}

DataGenerator::DataGenerator(const ScenarioData& scenario, Slots wanted, Rows rows)
    : population_(rows == Rows::sample ? scenario.population() : nullptr),
      uniforms_(population_ != nullptr ? population_->size() : 0),
      given_(population_ != nullptr ? room_for_sample(scenario, gathered_)
                                    : given_rows(scenario, gathered_)),
      evaluator_(given_, 0),
      data_(given_) {
  if (scenario.condition_slot()) wanted.insert(*scenario.condition_slot());
  Nodes results;
  for (const std::size_t slot : wanted) results.push_back(scenario.slots()[slot]);
  tape_ = &evaluator_.compile(results);

  data_.columns.resize(scenario.slots().size());
  std::size_t next = 0;
  for (const std::size_t slot : wanted) data_.columns[slot] = tape_->result(next++);
  data_.drawn = data_.columns;
}

void DataGenerator::generate(std::uint32_t replication) {
  data_.stream.replication = given_.stream.replication = replication;
  if (population_ != nullptr)
    data_.rows = given_.rows = population_->draw(given_.stream, uniforms_, gathered_);
  evaluator_.data_changed();
  tape_->run();
}

graph::RowChoice row_choice(const ScenarioData& scenario, const Slots& slots, const RowList& kept,
                            Node condition) {
  graph::RowChoice choice{&kept, slots, scenario.condition_slot(), condition};
  std::erase_if(choice.columns,
                [&](std::size_t slot) { return !scenario.slots()[slot]->is_vector(); });
  return choice;
}

TrialRows::TrialRows(const ScenarioData& scenario, const graph::RowChoice& choice,
                     const Slots& slots, DataGenerator::Rows rows)
    : generator_(scenario, slots, rows), rows_(generator_.data(), choice) {
  generator_.generate(0);
  rows_.load();
}

}  // namespace thetahat::scenario
