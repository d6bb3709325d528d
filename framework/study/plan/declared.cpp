#include "study/plan/declared.hpp"

#include <algorithm>
#include <functional>
#include "base/errors/input_error.hpp"
#include "base/loader/plugin_call.hpp"
#include "inference/fit/single_fit.hpp"
#include "study/plan/stages/stage_reader.hpp"
#include "study/truth/truths.hpp"

namespace thetahat::plan {

fit::Declarations declarations_of(const fit::Method& method, Graph& graph, std::size_t slots) {
  const numerics::Buffer nothing(1);
  const std::vector<const double*> pointers(slots, nothing.data());
  const graph::DataSet no_data{.columns = pointers, .drawn = pointers};
  return fit::SingleFit(method, {graph, no_data}).declared();
}

std::vector<model::Estimand> declared_estimands(const fit::Declarations& declared,
                                                std::size_t first, Graph& graph) {
  std::vector<model::Estimand> estimands;
  for (const std::string& name : declared.estimands) {
    estimands.push_back({.name = name,
                         .group = name.substr(0, name.find('[')),
                         .is_test = declared.tests.contains(estimands.size()),
                         .stand_in = graph.parameter(first + estimands.size())});
  }
  return estimands;
}

void add_declared_estimands(MethodPlan& plan, const fit::Declarations& declared,
                            const std::vector<model::Estimand>& late,
                            const experiment::MethodEntry& entry) {
  for (const model::Estimand& estimand :
       declared_estimands(declared, plan.method.model.parameters.size(), *plan.graph)) {
    if (std::ranges::count(plan.estimands, estimand.name, &model::Estimand::name) +
            std::ranges::count(late, estimand.name, &model::Estimand::name) >
        0)
      throw InputError(entry.estimator.name.where,
                       "the estimand '" + estimand.name + "' is given twice");
    plan.estimands.push_back(estimand);
  }
  plan.estimands.insert(plan.estimands.end(), late.begin(), late.end());
  if (plan.imputation) {
    const bool is_wald = entry.interval == experiment::IntervalKind::wald;
    for (std::size_t i = 0; i < plan.estimands.size(); ++i) {
      if (!plan.estimands[i].is_test)
        plan.imputation->pooled.push_back(
            {i, is_wald ? graph::Bounds() : plan.estimands[i].domain});
    }
    std::erase_if(plan.estimands, std::mem_fn(&model::Estimand::is_test));
  }
  plan.first_late = plan.estimands.size() - late.size();
}

DeclaredScope::DeclaredScope(const fit::Method& method, const CodeContext& context)
    : InnerScope(context.blank.scope()), method_(method), context_(context) {}

bool DeclaredScope::may_be_declared(const std::string& name) const {
  const auto made = context_.data.made().find(name);
  const bool is_column = made != context_.data.made().end()
                             ? !made->second.is_drawn
                             : context_.data.table().find(name).has_value();
  // Preparing a model's estimator takes time, and the bundled ones declare nothing.
  const bool may_declare =
      method_.model.parameters.empty() ||
      !context_.blank.registry().estimator(context_.entry.estimator.name).is_bundled;
  return !is_column && may_declare && !compiler::built_in_values().contains(name) &&
         !method_.model.marginal && !method_.traits.reads_row_expressions &&
         !method_.traits.predicts;
}

std::optional<compiler::Value> DeclaredScope::find(const Name& name) {
  if (!may_be_declared(name.text)) return InnerScope::find(name);
  Graph& graph = context_.blank.graph();
  try {
    if (!context_.declared)
      context_.declared = declarations_of(
          method_, graph, context_.free_slot + context_.reader.form().results.size() + 1);
  } catch (const loader::PluginError& error) {
    refuse_estimator(context_.entry, error);
  }
  if (estimands_.empty())
    estimands_ = declared_estimands(*context_.declared, method_.model.parameters.size(), graph);
  std::vector<model::Estimand> group;
  for (const std::size_t i : truth::estimands_named(estimands_, name.text))
    group.push_back(estimands_[i]);
  if (group.empty()) return InnerScope::find(name);
  compiler::Value value{.shape = group[0].name == name.text ? compiler::Shape()
                                                            : truth::shape_of(group)};
  for (const model::Estimand& element : group) value.nodes.push_back(element.stand_in);
  return value;
}

std::vector<std::string> DeclaredScope::names() const {
  std::vector<std::string> all = InnerScope::names();
  for (const model::Estimand& estimand : estimands_) all.push_back(estimand.group);
  return all;
}

void refuse_estimator(const experiment::MethodEntry& entry, const std::exception& error) {
  throw InputError(entry.estimator.name.where,
                   entry.estimator.name.text + " cannot run this method: " + error.what());
}

}  // namespace thetahat::plan
