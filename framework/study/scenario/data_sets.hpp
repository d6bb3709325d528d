// The numbers behind a ScenarioData, one replication after another.
#pragma once

#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "modelling/graph/evaluate/row_selection.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

/// The scenario's rows of the table, which the simulator reads. `gathered` holds any copies.
graph::DataSet given_rows(const ScenarioData& scenario, std::vector<numerics::Buffer>& gathered);

/// Simulates the data set that all methods share, computing only the `wanted` slots.
class DataGenerator {
 public:
  /// Under `sample`, it can take the whole population in place of each draw from it.
  enum class Rows { sample, population };

  DataGenerator(const ScenarioData& scenario, Slots wanted, Rows rows = Rows::sample);

  void generate(std::uint32_t replication);

  const graph::DataSet& data() const { return data_; }

 private:
  const Population* population_;  ///< null if nothing is drawn from the table
  numerics::Buffer uniforms_;
  std::vector<numerics::Buffer> gathered_;
  graph::DataSet given_;
  graph::Evaluator evaluator_;
  graph::Tape* tape_;
  graph::DataSet data_;
};

/// The `kept` rows, which count among the scenario's, less those that a simulated `where` of the
/// data or the `condition` leaves out. `kept` must outlive any selection that is made from it.
graph::RowChoice row_choice(const ScenarioData& scenario, const Slots& slots, const RowList& kept,
                            Node condition = {});

/// Such rows of one replication, for what must be known before the run.
class TrialRows {
 public:
  TrialRows(const ScenarioData& scenario, const graph::RowChoice& choice, const Slots& slots,
            DataGenerator::Rows rows = DataGenerator::Rows::sample);
  TrialRows(const ScenarioData& scenario, const Slots& slots, const RowList& kept,
            Node condition = {})
      : TrialRows(scenario, row_choice(scenario, slots, kept, condition), slots) {}

  const graph::DataSet& data() const { return rows_.data(); }

 private:
  DataGenerator generator_;
  graph::RowSelection rows_;
};

}  // namespace thetahat::scenario
