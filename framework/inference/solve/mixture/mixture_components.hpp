// What a search needs to know of a model's mixtures on the current data: see model::Mixtures.
#pragma once

#include <vector>

#include "inference/solve/model_structure.hpp"

namespace thetahat::solve {

class MixtureComponents {
 public:
  /// A value for each parameter.
  using Values = std::vector<double>;

  explicit MixtureComponents(const ModelStructure& structure);

  /// Each start that the data suggest, the model's own first.
  std::vector<Values> starts();

  struct Outline {
    double peak;         ///< the greatest log density at a row
    double fewest_rows;  ///< for each parameter of a narrow component
  };
  Outline outline_at(const Values& values);

  /// A merger of components that costs less log likelihood than `cost`, or null.
  const model::ComponentMerger* merger_under(double cost, const Values& values);

  std::size_t switch_count() const { return switches_.size(); }
  bool is_out_of_order(std::size_t label_switch, const Values& values);
  Values switched(std::size_t label_switch, const Values& values);

 private:
  graph::Tape& run_at(graph::Tape& tape, const Values& values);

  graph::Evaluator& evaluator_;
  const model::Mixtures& mixtures_;
  graph::Tape *starts_, *outline_, *orders_, *costs_;
  std::vector<graph::Tape*> switches_;
};

}  // namespace thetahat::solve
