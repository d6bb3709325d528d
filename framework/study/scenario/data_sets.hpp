// The numbers behind a ScenarioData, one replication after another.
#pragma once

#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

/// The scenario's rows of the table, which the simulator reads. `gathered` holds any copies.
graph::DataSet given_rows(const ScenarioData& scenario, std::vector<numerics::Buffer>& gathered);

/// Simulates the data set that all methods share, computing only the `wanted` slots.
class DataGenerator {
 public:
  DataGenerator(const ScenarioData& scenario, Slots wanted);

  void generate(std::uint32_t replication);

  const graph::DataSet& data() const { return data_; }

 private:
  std::vector<numerics::Buffer> gathered_;
  graph::DataSet given_;
  graph::Evaluator evaluator_;
  graph::Tape* tape_;
  graph::DataSet data_;
};

/// One method's view of the shared data set. Columns are copied only if the method drops rows.
class MethodRows {
 public:
  /// `kept` counts among the scenario's rows, and must outlive this object.
  MethodRows(const ScenarioData& scenario, const graph::DataSet& shared, const Slots& slots,
             const RowList& kept, bool obeys_condition = true);

  /// Copies the kept rows of the current replication. Call after each DataGenerator::generate.
  void load();

  const graph::DataSet& data() const { return data_; }

 private:
  struct Copy {
    const double* from;
    numerics::Buffer to;
  };

  const graph::DataSet& shared_;
  const RowList& kept_;
  const double* condition_;
  std::vector<Copy> copies_;
  std::vector<std::size_t> chosen_;
  graph::DataSet data_;
};

}  // namespace thetahat::scenario
