#include "inference/solve/mixture/mixture_components.hpp"

#include <algorithm>

namespace thetahat::solve {

MixtureComponents::MixtureComponents(const ModelStructure& structure)
    : evaluator_(structure.evaluator), mixtures_(structure.model.mixtures) {
  Nodes starts, orders, costs;
  for (const model::ComponentMerger& merger : mixtures_.mergers) costs.push_back(merger.cost);
  for (const Nodes& start : mixtures_.starts)
    starts.insert(starts.end(), start.begin(), start.end());
  for (const model::LabelSwitch& each : mixtures_.label_switches) {
    orders.push_back(each.is_out_of_order);
    switches_.push_back(&evaluator_.compile(each.parameters));
  }
  starts_ = &evaluator_.compile(starts);
  orders_ = &evaluator_.compile(orders);
  costs_ = &evaluator_.compile(costs);
  outline_ = &evaluator_.compile(Nodes{mixtures_.peak, mixtures_.fewest_rows});
}

graph::Tape& MixtureComponents::run_at(graph::Tape& tape, const Values& values) {
  std::ranges::copy(values, evaluator_.parameters().begin());
  tape.run();
  return tape;
}

std::vector<MixtureComponents::Values> MixtureComponents::starts() {
  starts_->run();
  std::vector<Values> starts(mixtures_.starts.size(), Values(evaluator_.parameters().size()));
  std::size_t next = 0;
  for (Values& start : starts) {
    for (double& value : start) value = starts_->number(next++);
  }
  return starts;
}

MixtureComponents::Outline MixtureComponents::outline_at(const Values& values) {
  run_at(*outline_, values);
  return {outline_->number(0), outline_->number(1)};
}

const model::ComponentMerger* MixtureComponents::merger_under(double cost, const Values& values) {
  run_at(*costs_, values);
  for (std::size_t k = 0; k < mixtures_.mergers.size(); ++k) {
    if (costs_->number(k) < cost) return &mixtures_.mergers[k];
  }
  return nullptr;
}

bool MixtureComponents::is_out_of_order(std::size_t label_switch, const Values& values) {
  return run_at(*orders_, values).number(label_switch) != 0;
}

MixtureComponents::Values MixtureComponents::switched(std::size_t label_switch,
                                                      const Values& values) {
  const graph::Tape& tape = run_at(*switches_[label_switch], values);
  Values result(values.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = tape.number(i);
  return result;
}

}  // namespace thetahat::solve
