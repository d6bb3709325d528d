#include "study/plan/plugin_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/scenario/estimator_options.hpp"

namespace thetahat::plan {
namespace {

std::vector<fit::PluginInputs::Column> elements_of(const std::string& name,
                                                   const compiler::Value& value,
                                                   graph::Extent extent) {
  const std::vector<std::string> names = element_names(name, value.shape);
  std::vector<fit::PluginInputs::Column> elements;
  for (std::size_t i = 0; i < names.size(); ++i) {
    elements.push_back({names[i], broadcast(value.nodes[i], extent)});
    if (value.text) elements.back().levels = value.text->labels;
  }
  return elements;
}

/// Numbers whose levels are listed are a factor, which an estimator gets as it gets text.
compiler::Value as_factor(compiler::Value value) {
  if (!value.listed) return value;
  for (Node& node : value.nodes) node = place_among(*value.listed, node);
  value.text = value.listed;
  return value;
}

}  // namespace

std::vector<Name> estimator_columns(const experiment::MethodEntry& entry,
                                    const loader::Registry& registry,
                                    const scenario::ScenarioData& data) {
  if (!scenario::takes_all_columns(entry.estimator, registry))
    return scenario::columns_named(entry.estimator, registry);
  std::map<std::size_t, std::string> by_slot;
  for (const data::Column& column : data.table().columns()) {
    if (!data.made().contains(column.name) && column.days_of.empty())
      by_slot[*data.table().find(column.name)] = column.name;
  }
  for (const auto& [name, made] : data.made()) {
    if (!made.is_drawn) by_slot[made.first_slot] = name;
  }
  std::vector<Name> names;
  for (const auto& [slot, name] : by_slot) {
    if (name != data.source().weights.value_or(Name()).text)
      names.push_back({name, entry.estimator.name.where});
  }
  return names;
}

std::set<std::string> ordered_columns(const std::vector<Name>& names,
                                      const scenario::ScenarioData& data) {
  std::set<std::string> ordered;
  for (const Name& name : names) {
    if (data.has_ordered_levels(name.text)) ordered.insert(name.text);
  }
  return ordered;
}

std::vector<fit::PluginInputs::Column> compile_columns(const std::vector<Name>& names,
                                                       compiler::Compiler compiler) {
  std::vector<fit::PluginInputs::Column> columns;
  for (const Name& name : names) {
    const compiler::Value value = compiler.compile(
        {.kind = language::Expression::Kind::name, .text = name.text, .where = name.where});
    if (value.is_distribution() || value.extent() != per_row ||
        !graph::parameters_of(value.nodes).empty()) {
      throw InputError(name.where, fmt::format("'{}' is not a column", name.text));
    }
    for (fit::PluginInputs::Column& element : elements_of(name.text, as_factor(value), per_row))
      columns.push_back(std::move(element));
  }
  return columns;
}

std::vector<fit::PluginInputs::Value> readable_values(scenario::MethodScope& scope) {
  std::vector<fit::PluginInputs::Value> values;
  for (const std::string& name : scope.readable_names()) {
    const compiler::Value value = scope.scenario_value({name}).value();
    values.push_back({name, !value.is_single(), elements_of(name, value, scalar)});
  }
  return values;
}

}  // namespace thetahat::plan
