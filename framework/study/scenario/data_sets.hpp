// The numbers behind a ScenarioData, one replication after another.
#pragma once

#include <vector>

#include "modelling/graph/evaluate/evaluator.hpp"
#include "study/scenario/scenario_data.hpp"

namespace thetahat::scenario {

/// Makes the data that all methods share. It computes only the slots that are wanted.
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

/// The rows that one method keeps. Where that is all of them, nothing is copied.
class MethodRows {
 public:
  /// `kept` counts among the scenario's rows, and must outlive this.
  MethodRows(const ScenarioData& scenario, const graph::DataSet& shared, const Slots& slots,
             const RowList& kept, bool obeys_condition = true);

  /// To be called after each `generate`.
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
