#include "study/truth/true_model.hpp"

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/graph/across_rows/operations.hpp"

namespace thetahat::truth {
namespace {

class TrueScope final : public scenario::ValueScope {
 public:
  TrueScope(const scenario::ScenarioData& data, Graph& graph,
            const std::map<std::string, compiler::Value>& stand_ins)
      : scenario::ValueScope(data.values(), graph), data_(data), stand_ins_(stand_ins) {}

  std::optional<compiler::Value> find(const Name& name) override {
    if (stand_ins_.contains(name.text)) return stand_ins_.at(name.text);
    const std::optional<std::size_t> column = data_.table().find(name.text);
    return column ? data_.given(*column, data_.table_rows(), graph_)
                  : scenario::ValueScope::find(name);
  }

  compiler::LevelsPointer levels_listed_for(const std::string& name) const override {
    return scenario::listed_levels(data_.source(), name);
  }

 private:
  const scenario::ScenarioData& data_;
  const std::map<std::string, compiler::Value>& stand_ins_;
};

/// Defines the targets of a `~` as the slots that hold their draws, and gives the slots' nodes.
Nodes define_draws(const language::Statement& statement, const scenario::ScenarioData& data,
                   compiler::Compiler& compiler) {
  Nodes all;
  for (const language::Target& target : statement.targets) {
    const scenario::ScenarioData::Made& made = data.made().at(target.name.text);
    compiler::Value value{.shape = made.value.shape, .by = compiler.outline_of(target).by};
    for (std::size_t i = 0; i < made.value.nodes.size(); ++i) {
      value.nodes.push_back(data.read(made.first_slot + i, compiler.graph()));
    }
    all.insert(all.end(), value.nodes.begin(), value.nodes.end());
    compiler.define(target.name, std::move(value));
  }
  return all;
}

void add_statement(TrueModel& model, const language::Statement& statement,
                   const scenario::ScenarioData& data, compiler::Compiler& compiler) {
  const std::string& name = statement.targets[0].name.text;
  if (!statement.random) {
    compiler.define(statement);
    const Nodes& nodes = compiler.definitions().at(name).nodes;
    for (std::size_t i = 0; i < nodes.size(); ++i)
      model.defined[data.made().at(name).first_slot + i] = nodes[i];
    return;
  }
  const compiler::Value distributions = compiler.distributions(statement.value);
  const Nodes outcomes = define_draws(statement, data, compiler);
  model.shares_draws |= !compiler.definitions().at(name).by.empty();
  const std::size_t length = std::max<std::size_t>(distributions.distribution(0)->length(), 1);
  for (std::size_t i = 0; i * length < outcomes.size(); ++i) {
    const auto first = outcomes.begin() + i * length;
    model.conditionals.push_back(
        {distributions.distribution(i), *first, name, per_row, {first + 1, first + length}});
  }
}

}  // namespace

std::optional<TrueModel> true_model(const scenario::ScenarioData& data, Graph& graph,
                                    const loader::Registry& registry,
                                    const std::map<std::string, compiler::Value>& stand_ins) {
  if (data.condition_slot() || data.population() != nullptr) return std::nullopt;
  std::optional<TrueModel> model = simulator_statements(data, graph, registry, stand_ins);
  if (model && (model->shares_draws || graph::any_reads_other_rows(data.slots()))) model.reset();
  return model;
}

std::optional<TrueModel> simulator_statements(
    const scenario::ScenarioData& data, Graph& graph, const loader::Registry& registry,
    const std::map<std::string, compiler::Value>& stand_ins) {
  if (data.source().simulate.empty()) return std::nullopt;
  TrueScope scope(data, graph, stand_ins);
  compiler::Compiler compiler(graph, registry, scope);
  TrueModel model;
  try {
    for (const language::Statement& statement : data.source().draw) {
      if (statement.random) {
        define_draws(statement, data, compiler);
      } else {
        compiler.define(statement);
      }
    }
    compiler.set_rows(graph::Rows(graph, {}));
    for (const language::Statement& statement : data.source().simulate)
      add_statement(model, statement, data, compiler);
  } catch (const InputError&) {
    return std::nullopt;  // The simulator itself has compiled, so this is no mistake of the user's.
  }
  return model;
}

}  // namespace thetahat::truth
