#include "study/truth/links.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"
#include "study/truth/true_model.hpp"

namespace thetahat::truth {
namespace {

/// The indices of the parameters whose truths are taken by name, under that name.
using NamedParameters = std::map<std::string, std::set<std::uint32_t>>;
using NonlinearSteps = std::set<std::pair<graph::Kind, graph::Operation>>;

/// Whether a node is linear in its inputs, given whether each of them reads the parameters.
bool is_linear_step(Node node, const std::vector<bool>& reads) {
  using graph::Operation;
  if (node->kind == graph::Kind::lookup || node->kind == graph::Kind::refined) return true;
  if (node->is(Operation::multiply) || node->is(Operation::weigh) || node->is(Operation::absorb))
    return !(reads[0] && reads[1]);
  if (node->is(Operation::divide)) return !reads[1];
  return node->is(Operation::add) || node->is(Operation::subtract) || node->is(Operation::negate) ||
         node->is(Operation::copy) || node->is(Operation::select);
}

/// The nonlinear steps from the `parameters` to `root`, or nothing if it does not read them.
std::optional<NonlinearSteps> steps_from(const std::set<std::uint32_t>& parameters, Node root) {
  std::map<Node, NonlinearSteps, graph::ById> steps;
  for (const Node node : graph::reachable({&root, 1})) {
    if (!node->has_parameters() || node->is_logical) continue;
    if (is_leaf(node->kind)) {
      const auto is_wanted = [&](std::uint32_t index) { return parameters.contains(index); };
      if (std::ranges::any_of(graph::parameters_of({&node, 1}), is_wanted)) steps[node];
      continue;
    }
    std::vector<bool> reads;
    for (const Node input :
         NodeSpan(node->inputs).first(is_alias(node->kind) ? 1 : node->inputs.size())) {
      const auto found = steps.find(input);
      reads.push_back(found != steps.end());
      if (reads.back()) steps[node].insert(found->second.begin(), found->second.end());
    }
    if (steps.contains(node) && !is_linear_step(node, reads))
      steps[node].emplace(node->kind, node->operation);
  }
  return steps.contains(root) ? std::optional(steps.at(root)) : std::nullopt;
}

/// A fitted and a simulated argument in one trial row. The columns that both read are 1 and the
/// others 0. The named parameters have small values, and the others 0.
class TrialRow {
 public:
  TrialRow(Node fitted, Node simulated, const NamedParameters& named, std::size_t slots)
      : evaluator_(data_, count_parameters(fitted, simulated)) {
    zero_[0] = 0;
    one_[0] = 1;
    data_.columns.assign(slots, zero_.data());
    const scenario::Slots of_simulator = scenario::slots_in({&simulated, 1});
    for (const std::size_t slot : scenario::slots_in({&fitted, 1})) {
      if (of_simulator.contains(slot)) data_.columns[slot] = one_.data();
    }
    data_.drawn = data_.columns;
    const std::span<double> values = evaluator_.parameters();
    std::ranges::fill(values, 0);
    double rank = 0;
    for (const auto& [name, indices] : named) {
      for (const std::uint32_t index : indices) {
        if (index < values.size()) values[index] = first_value / ++rank;
      }
    }
    tape_ = &evaluator_.compile(Nodes{fitted, simulated});
  }

  bool agrees() {
    const auto [fitted, simulated] = arguments();
    return std::abs(fitted - simulated) <= agreement * std::abs(simulated);
  }

  /// Whether every parameter that moves both arguments moves them in opposite directions.
  bool is_reversed() {
    const std::array<double, 2> before = arguments();
    bool has_opposite = false;
    for (double& value : evaluator_.parameters()) {
      value += shift;
      const std::array<double, 2> after = arguments();
      value -= shift;
      const double product = (after[0] - before[0]) * (after[1] - before[1]);
      if (product > least_product) return false;
      has_opposite |= product < -least_product;
    }
    return has_opposite;
  }

 private:
  static constexpr double first_value = 0.3, shift = 0.01;
  static constexpr double agreement = 1e-9, least_product = 1e-20;

  static std::size_t count_parameters(Node fitted, Node simulated) {
    return graph::parameters_of(Nodes{fitted, simulated}).back() + 1;
  }

  std::array<double, 2> arguments() {
    tape_->run();
    return {tape_->number(0), tape_->number(1)};
  }

  numerics::Buffer zero_ = numerics::Buffer(1), one_ = numerics::Buffer(1);
  graph::DataSet data_{.rows = 1, .capacity = 1};
  graph::Evaluator evaluator_;
  graph::Tape* tape_ = nullptr;
};

/// The names among `named` that reach the two arguments through different links.
scenario::NameSet compare_links(Node fitted, Node simulated, const NamedParameters& named,
                                std::size_t slots) {
  if (fitted == simulated) return {};
  scenario::NameSet different, nonlinear;
  for (const auto& [name, indices] : named) {
    const std::optional<NonlinearSteps> ours = steps_from(indices, fitted);
    const std::optional<NonlinearSteps> theirs = steps_from(indices, simulated);
    if (!ours || !theirs) continue;
    if (*ours != *theirs) different.insert(name);
    if (!ours->empty()) nonlinear.insert(name);
  }
  if (different.empty() && nonlinear.empty()) return {};
  TrialRow row(fitted, simulated, named, slots);
  if (row.agrees()) return {};
  return different.empty() && row.is_reversed() ? nonlinear : different;
}

/// The family or mixture beneath any censoring and truncation.
distributions::DistributionPointer unmodified(distributions::DistributionPointer distribution) {
  while (distribution->parts().size() == 1) distribution = distribution->parts()[0];
  return distribution;
}

/// The simulator's draws that an observation can be of: that of the same outcome, or else, as for a
/// censored time, any of the same family. `places` has each drawn outcome's place in the model.
std::vector<distributions::DistributionPointer> counterparts(
    const model::Observation& observation, const TrueModel& model,
    const std::map<Node, std::size_t, graph::ById>& places) {
  const distributions::DistributionPointer fitted = unmodified(observation.distribution);
  const auto place = places.find(observation.outcome);
  std::span<const model::Observation> candidates = model.conditionals;
  if (place != places.end()) candidates = candidates.subspan(place->second, 1);
  std::vector<distributions::DistributionPointer> found;
  for (const model::Observation& conditional : candidates) {
    const distributions::DistributionPointer simulated = unmodified(conditional.distribution);
    if (simulated->name() == fitted->name() &&
        simulated->operands().size() == fitted->operands().size()) {
      found.push_back(simulated);
    }
  }
  return found;
}

}  // namespace

scenario::NameSet truths_through_other_links(const std::vector<model::Observation>& likelihood,
                                             const std::vector<model::Estimand>& estimands,
                                             const std::vector<Truth>& truths,
                                             const scenario::ScenarioData& data,
                                             const loader::Registry& registry) {
  if (likelihood.empty()) return {};
  // The simulator is compiled with the model's parameters in place of their truths.
  Graph& graph = likelihood[0].distribution->graph();
  NamedParameters named;
  std::map<std::string, compiler::Value> stand_ins;
  std::map<Node, Node, graph::ById> for_drawn;
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    const model::Estimand& estimand = estimands[i];
    if (!estimand.is_parameter || !truths[i].is_by_name || estimand.value->is_constant()) continue;
    named[estimand.group].insert(estimand.value->index);
    if (truths[i].value->kind == graph::Kind::drawn) for_drawn[truths[i].value] = estimand.value;
    if (!data.values().is_users(estimand.group)) continue;
    if (!stand_ins.contains(estimand.group))
      stand_ins[estimand.group] = data.values().value(estimand.group, graph);
    stand_ins[estimand.group].nodes[truths[i].place] = estimand.value;
  }
  const std::optional<TrueModel> model =
      named.empty() ? std::nullopt : simulator_statements(data, graph, registry, stand_ins);
  if (!model) return {};

  std::map<Node, std::size_t, graph::ById> places;
  for (const model::Observation& conditional : model->conditionals)
    places.emplace(conditional.outcome, &conditional - model->conditionals.data());
  scenario::NameSet names;
  for (const model::Observation& observation : likelihood) {
    const Nodes fitted = unmodified(observation.distribution)->operands();
    for (const distributions::DistributionPointer& draw :
         counterparts(observation, *model, places)) {
      const Nodes simulated = graph::substitute(draw->operands(), [&](Node node) {
        return for_drawn.contains(node) ? for_drawn.at(node) : Node();
      });
      for (std::size_t k = 0; k < fitted.size(); ++k)
        names.merge(compare_links(fitted[k], simulated[k], named, data.slots().size()));
    }
  }
  return names;
}

}  // namespace thetahat::truth
