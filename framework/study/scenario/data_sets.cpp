#include "study/scenario/data_sets.hpp"

namespace thetahat::scenario {

graph::DataSet given_rows(const ScenarioData& scenario, std::vector<numerics::Buffer>& gathered) {
  graph::DataSet given{.rows = scenario.rows(), .capacity = scenario.rows()};
  given.stream.key = scenario.stream_key();
  const RowList& rows = scenario.table_rows();
  for (const data::Column& column : scenario.table().columns()) {
    if (!rows.is_all())
      rows.gather(column.values.data(), gathered.emplace_back(rows.size()).data());
    given.columns.push_back(rows.is_all() ? column.values.data() : gathered.back().data());
  }
  return given;
}

DataGenerator::DataGenerator(const ScenarioData& scenario, Slots wanted)
    : given_(given_rows(scenario, gathered_)), evaluator_(given_, 0), data_(given_) {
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
  evaluator_.data_changed();
  tape_->run();
}

MethodRows::MethodRows(const ScenarioData& scenario, const graph::DataSet& shared,
                       const Slots& slots, const RowList& kept, bool obeys_condition)
    : shared_(shared),
      kept_(kept),
      condition_(obeys_condition && scenario.condition_slot()
                     ? shared.columns[*scenario.condition_slot()]
                     : nullptr),
      data_(shared) {
  data_.rows = data_.capacity = kept.size();
  if (kept.is_all() && condition_ == nullptr) return;
  chosen_.reserve(kept.size());
  for (const std::size_t slot : slots) {
    if (!scenario.slots()[slot]->is_vector()) continue;
    copies_.push_back(
        {shared.columns[slot], numerics::Buffer(std::max<std::size_t>(kept.size(), 1))});
    data_.columns[slot] = copies_.back().to.data();
  }
}

void MethodRows::load() {
  data_.stream = shared_.stream;
  if (kept_.is_all() && condition_ == nullptr) return;
  chosen_.clear();
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    if (condition_ == nullptr || condition_[kept_[i]] != 0) chosen_.push_back(kept_[i]);
  }
  data_.rows = chosen_.size();
  for (auto& [from, to] : copies_) {
    for (std::size_t i = 0; i < chosen_.size(); ++i) to[i] = from[chosen_[i]];
  }
}

}  // namespace thetahat::scenario
