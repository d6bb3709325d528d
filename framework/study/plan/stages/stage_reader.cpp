#include "study/plan/stages/stage_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/experiment/method_links.hpp"
#include "modelling/graph/across_rows/all_rows.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/missing.hpp"

namespace thetahat::plan {

const Form& StageReader::form_of(std::size_t method) const {
  return is_resample_ ? setting_.earlier[method].on_resample : setting_.earlier[method].on_data;
}

std::vector<std::string> StageReader::names_in(std::size_t method) const {
  const MethodPlan& stage = setting_.earlier[method];
  scenario::NameSet own;
  if (!stage.likelihood.empty()) own = {"log_likelihood", "aic"};
  for (const model::Estimand& estimand : stage.estimands) own.insert(estimand.group);
  for (const auto& definition : stage.on_data.definitions) own.insert(definition.first);
  std::vector<std::string> names;
  for (const std::string& name : own)
    names.push_back(setting_.experiment.methods[method].name.text + "." + name);
  return names;
}

std::vector<std::string> StageReader::names() const {
  std::vector<std::string> all = InnerScope::names();
  for (std::size_t method = 0; method < setting_.earlier.size(); ++method)
    std::ranges::move(names_in(method), std::back_inserter(all));
  return all;
}

std::optional<compiler::Value> StageReader::find(const Name& name) {
  if (std::optional<compiler::Value> value = InnerScope::find(name)) return value;
  const std::vector<experiment::MethodEntry>& methods = setting_.experiment.methods;
  const experiment::MethodEntry* named = nullptr;
  for (const experiment::MethodEntry& method : methods) {
    if (is_result_of(method, name.text) &&
        (named == nullptr || method.name.text.size() > named->name.text.size()))
      named = &method;
  }
  if (named == nullptr) return std::nullopt;
  const std::size_t place = named - methods.data();
  if (place >= setting_.earlier.size())
    refuse_reading_ahead(name.where, methods[setting_.earlier.size()], *named);
  require_readable(place, name);
  return member(place, name);
}

void StageReader::require_readable(std::size_t method, const Name& use) const {
  const experiment::MethodEntry &reader = setting_.entry,
                                &stage = setting_.experiment.methods[method];
  const auto refuse_if = [&](bool holds, const char* fault, const char* advice) {
    if (holds)
      throw InputError(use.where, fmt::format("'{}' cannot be read {}", use.text, fault), advice);
  };
  refuse_if(stage.tune.has_value(), "of a tuned method",
            "give that method the value that tuning chose");
  refuse_if(reader.tune.has_value(), "by a tuned method",
            "give each value a method of its own, and compare them by 'folds'");
  refuse_if(reader.impute.has_value(),
            "under 'impute', as it would not be fitted to the completed data",
            "write both stages in one model");
  refuse_if(reader.interval == experiment::IntervalKind::parametric,
            "in a parametric bootstrap, which draws from one model alone",
            R"(set interval = "percentile" or "bca")");
  refuse_if(
      is_resample_ && !setting_.earlier[method].refit,
      "in resamples or folds, as a stage that imputes or has random effects is not fitted to those",
      R"(set se = "observed" to take that fit as known, and predict other rows)");
}

void StageReader::require_errors(std::size_t method, const Location& where) const {
  if (!is_resample_ || setting_.earlier[method].refit_has_errors) return;
  throw InputError(where,
                   fmt::format("the errors of '{}' cannot be made again in each resample or fold",
                               setting_.experiment.methods[method].name.text),
                   "only those of independent rows can, without a bootstrap or an earlier stage");
}

compiler::Value StageReader::member(std::size_t method, const Name& use) {
  const MethodPlan& stage = setting_.earlier[method];
  const std::string& owner = setting_.experiment.methods[method].name.text;
  const std::string name = use.text.substr(owner.size() + 1);
  const std::vector<std::size_t> named = truth::estimands_named(stage.estimands, name);
  if (!named.empty()) {
    const auto parameter = form_of(method).parameters.find(name);
    compiler::Value value{
        .shape = parameter != form_of(method).parameters.end()
                     ? parameter->second.shape
                     : truth::shape_of(std::span(stage.estimands).subspan(named[0], named.size()))};
    if (stage.estimands[named[0]].is_test) require_errors(method, use.where);
    for (const std::size_t i : named) value.nodes.push_back(estimate(method, i));
    return value;
  }
  const auto defined = form_of(method).definitions.find(name);
  if (defined != form_of(method).definitions.end()) return definition(method, defined->second, use);
  if (name != "log_likelihood" && name != "aic") {
    throw InputError(use.where, fmt::format("the method '{}' has no '{}'", owner, name),
                     text::suggest(use.text, names_in(method)));
  }
  if (stage.outcomes.empty() || stage.method.traits.gives_posterior ||
      (name == "aic" && !stage.has_aic())) {
    throw InputError(use.where, fmt::format("the method '{}' gives no {}", owner, name),
                     "only a fit of a likelihood to one data set has it");
  }
  return compiler::Value::of(
      result(method, name == "aic" ? Part::aic : Part::log_likelihood, 0, {}, use.text));
}

Node StageReader::result(std::size_t method, Part part, std::size_t estimand, Node node,
                         const std::string& name) {
  std::vector<procedures::EarlierResult>& results = form_.results;
  const std::size_t place =
      std::ranges::find_if(results,
                           [&](const procedures::EarlierResult& known) {
                             return known.method == method && known.part == part &&
                                    known.estimand == estimand && known.node == node;
                           }) -
      results.begin();
  if (place == results.size()) {
    const MethodPlan& stage = setting_.earlier[method];
    procedures::EarlierResult& added = results.emplace_back(procedures::EarlierResult{
        method, part, estimand, node, setting_.experiment.methods[method].name.text, name});
    if (part == Part::p_value) {
      added.null_value = stage.tested_values[estimand];
      added.wald_scale = stage.wald_scale(estimand);
    }
    if (part == Part::estimate) node = stage.estimands[estimand].value;
    const auto& linearised = form_of(method).linearised;
    if (node && linearised.contains(node)) added.linearised = linearised.at(node);
  }
  return graph_.drawn(setting_.data.slots().size() + place);
}

Node StageReader::estimate(std::size_t method, std::size_t estimand) {
  return result(method, Part::estimate, estimand, {},
                setting_.experiment.methods[method].name.text + "." +
                    setting_.earlier[method].estimands[estimand].name);
}

Node StageReader::part_of_result(const Name& part, Node estimate) {
  const std::size_t slots = setting_.data.slots().size();
  if (estimate->kind != graph::Kind::drawn || estimate->index < slots) return {};
  const procedures::EarlierResult read = form_.results[estimate->index - slots];
  if (read.part != Part::estimate) return {};
  require_errors(read.method, part.where);
  const Part wanted = part.text == "se"      ? Part::se
                      : part.text == "lower" ? Part::lower
                      : part.text == "upper" ? Part::upper
                                             : Part::p_value;
  return result(read.method, wanted, read.estimand, {},
                fmt::format("{}({})", part.text, read.name));
}

compiler::Value StageReader::definition(std::size_t method, compiler::Value value,
                                        const Name& use) {
  const MethodPlan& stage = setting_.earlier[method];
  if (stage.imputation) {
    throw InputError(use.where, fmt::format("'{}' has another value in each imputation", use.text),
                     "derive an estimand from it in that method, and read that");
  }
  Nodes roots = value.nodes;
  value.nodes = imported(method, value.nodes, use);
  value.by.clear();
  for (distributions::DistributionPointer& each : value.distributions) {
    std::ranges::copy(each->operands(), std::back_inserter(roots));
    each = each->with_operands(graph_, imported(method, each->operands(), use));
  }
  const scenario::Slots columns = scenario::slots_in(roots);
  for (std::size_t k = 0; k < stage.level_checks.size() && !is_resample_; ++k) {
    const model::DataCheck& check = stage.level_checks[k];
    if (!std::ranges::includes(columns, scenario::slots_in({&check.holds, 1})) ||
        !checks_added_.emplace(method, k).second)
      continue;
    scope_.add_check({imported(method, {&check.holds, 1}, use)[0],
                      {},
                      check.subject,
                      fmt::format("has a level that '{}' was not fitted to",
                                  setting_.experiment.methods[method].name.text)});
  }
  return value;
}

/// Not recursive, as graphs can be deep.
Nodes StageReader::imported(std::size_t method, NodeSpan roots, const Name& use) {
  const std::size_t slots = setting_.data.slots().size();
  const auto is_end = [&](Node node) {
    return is_of_fitted_rows(node, slots) || node == missing_value(*node->graph);
  };
  std::map<Node, Node, graph::ById> copies;
  for (Nodes pending(roots.begin(), roots.end()); !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (copies.emplace(node, Node()).second && !is_end(node))
      std::ranges::copy(node->inputs, std::back_inserter(pending));
  }
  for (auto& [node, copy] : copies) {
    if (is_end(node)) {
      copy = is_of_fitted_rows(node, slots) ? result(method, Part::node, 0, node, use.text)
                                            : graph::missing_value(graph_);
      continue;
    }
    Nodes inputs;
    for (const Node input : node->inputs) inputs.push_back(copies.at(input));
    copy = rebuilt(method, node, std::move(inputs), use);
  }
  Nodes nodes;
  for (const Node root : roots) nodes.push_back(copies.at(root));
  return nodes;
}

Node StageReader::rebuilt(std::size_t method, Node node, Nodes inputs, const Name& use) {
  const auto parameter = [&](std::uint32_t j) {
    return estimate(method, form_of(method).parameter_places[j]);
  };
  if (node->kind == graph::Kind::parameter) return parameter(node->index);
  if (node->kind == graph::Kind::gather || node->kind == graph::Kind::linear) {
    Nodes terms;
    for (const std::uint32_t j : node->table) terms.push_back(parameter(j));
    if (node->kind == graph::Kind::gather) return pick(terms, inputs[0]);
    for (std::size_t k = 0; k < terms.size(); ++k) terms[k] = terms[k] * inputs[k];
    return add_all(terms);
  }
  if (node->kind == graph::Kind::counter && node->extent == per_row) {
    throw InputError(
        use.where,
        fmt::format("'{}' reads 'row', which each method counts among its own rows", use.text),
        "make a column of it in 'simulate', or give the data one");
  }
  if (is_within_groups(node) && node->extent == per_row) {
    throw InputError(use.where,
                     fmt::format("'{}' reads an aggregate by group, a rank or a running sum, which "
                                 "each method takes among its own rows",
                                 use.text),
                     "make a column of it in 'simulate', or write it again in this method");
  }
  if (node->kind == graph::Kind::column || node->kind == graph::Kind::drawn) {
    if (node->index < setting_.data.slots().size()) {
      const Node read = scope_.read(node->index);
      return node->extent == graph::all_rows ? in_all_rows(read) : read;
    }
    throw InputError(use.where,
                     fmt::format("'{}' reads a random effect, which is integrated out", use.text),
                     "define its fixed part under a name of its own, and read that");
  }
  return graph_.intern({node->kind, node->operation, node->extent, node->index, node->number,
                        std::move(inputs), node->table, node->kernel});
}

}  // namespace thetahat::plan
