#include "study/plan/fingerprints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/numerics/hash.hpp"

namespace thetahat::plan {

std::string fingerprint(Node root) {
  if (!root) return {};
  std::map<Node, std::string, graph::ById> prints;
  for (const Node node : graph::reachable({&root, 1})) {
    std::vector<std::string> inputs;
    for (const Node input : node->inputs) inputs.push_back(prints.at(input));
    if (node->is(numerics::Operation::add) || node->is(numerics::Operation::multiply) ||
        node->is(numerics::Operation::equal) || node->is(numerics::Operation::logical_and) ||
        node->is(numerics::Operation::logical_or)) {
      std::ranges::sort(inputs);
    }
    std::string text = fmt::format("{} {} {} {}", static_cast<int>(node->kind),
                                   static_cast<int>(node->operation), node->index, node->number);
    for (const std::string& input : inputs) text += input;
    prints[node] = numerics::hash_text(text);
  }
  return prints.at(root);
}

std::string describe_own_likelihood(const fit::Method& method) {
  std::string text = method.estimator->name;
  for (std::size_t i = 0; i < method.estimator->option_count; ++i) {
    if (method.estimator->options[i]->type == TH_OPTION_EXPRESSION) continue;
    const th_option_value& value = *method.estimator_options.pointers()[i];
    text += fmt::format(" {} {}", value.number, value.text_count);
    for (const char* const name : std::span(value.texts, value.text_count)) {
      const auto column =
          std::ranges::find(method.inputs.columns, name, &fit::PluginInputs::Column::name);
      text += column != method.inputs.columns.end() ? fingerprint(column->values) : name;
    }
  }
  return text;
}

std::string describe_outcomes(const std::vector<model::Observation>& likelihood) {
  std::vector<std::string> outcomes;
  for (const model::Observation& observation : likelihood) {
    const distributions::Distribution& distribution = *observation.distribution;
    std::string measure = distribution.is_discrete()   ? "counts"
                          : distribution.outcome_sum() ? "shares"
                                                       : "amounts";
    for (const distributions::Argument& argument : distribution.arguments()) {
      if (argument.domain == distributions::Domain::flag)
        measure += fingerprint(argument.elements[0]);
    }
    for (const Node outcome : observation.outcomes())
      outcomes.push_back(fingerprint(outcome) + measure);
  }
  std::ranges::sort(outcomes);
  std::string all;
  for (const std::string& outcome : outcomes) all += outcome;
  return all;
}

std::string describe_fixed_part(const model::MarginalModel& marginal) {
  std::vector<std::string> columns;
  for (const Node column : marginal.linear.value().x) columns.push_back(fingerprint(column));
  std::ranges::sort(columns);
  return std::accumulate(columns.begin(), columns.end(), std::string("restricted"));
}

}  // namespace thetahat::plan
