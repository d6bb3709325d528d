#include "modelling/model/statements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include "base/errors/input_error.hpp"
#include "base/loader/estimator_traits.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/compiler/correlations.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/constraints/parameter_entries.hpp"
#include "modelling/model/constraints/shifted_outcome.hpp"
#include "modelling/model/effects/effect_statements.hpp"
#include "modelling/model/expression_options.hpp"
#include "modelling/model/outcome_coding.hpp"
#include "modelling/model/targets.hpp"

namespace thetahat::model {
namespace {

std::optional<compiler::Axis> last_axis(const compiler::Value& value) {
  return value.is_single() ? std::nullopt : std::optional(value.shape.back());
}

/// An observation for each vector among the targets.
std::vector<Observation> vector_observations(const Targets& targets,
                                             const compiler::Value& distributions,
                                             graph::Extent extent) {
  const std::size_t length = distributions.distribution(0)->length();
  std::vector<Observation> observations;
  for (std::size_t first = 0; first < targets.value.nodes.size(); first += length) {
    const auto x = targets.value.nodes.begin() + first;
    observations.push_back({distributions.distribution(first / length),
                            *x,
                            targets.name_of_vector(first, length),
                            extent,
                            {x + 1, x + length}});
  }
  return observations;
}

void require_data(const compiler::Value& outcome, const language::Statement& statement) {
  for (std::size_t i = 0; i < outcome.nodes.size(); ++i) {
    const Name& name = statement.targets[statement.targets.size() > 1 ? i : 0].name;
    require_data_or_shift(outcome.nodes[i], name);
  }
  const Name& name = statement.targets[0].name;
  if (outcome.extent() != per_row) {
    throw InputError(name.where, fmt::format("'{}' is not a column", name.text),
                     "what stands left of ~ in a model is a column, or is computed from columns");
  }
}

void add_likelihood_statement(ModelStatements& model, const language::Statement& statement,
                              const language::Statements& all) {
  compiler::Compiler& compiler = model.compiler;
  const Name& name = statement.targets[0].name;
  const auto add = [&](Observation observation) {
    model.likelihood.push_back(with_open_ends(
        with_shift_in_distribution(std::move(observation), compiler, all, name), compiler.scope()));
  };
  const Targets targets = compile_targets(compiler, statement);
  const compiler::Value& outcome = targets.value;
  require_data(outcome, statement);
  OutcomeCoding coding(compiler, outcome, name);
  const compiler::Value distributions = compiler.distributions(
      statement.value,
      {[&](const compiler::Axis* known) { return coding.categories(known); },
       [&](bool is_ordinal) { return coding.levels(is_ordinal); }, last_axis(outcome)});
  require_fit(outcome, distributions, statement);
  if (distributions.distribution(0)->length() > 0) {
    if (outcome.text) throw InputError(name.where, "the elements of a vector must be numbers");
    for (Observation& each : vector_observations(targets, distributions, per_row))
      add(std::move(each));
    return;
  }
  for (std::size_t i = 0; i < outcome.nodes.size(); ++i) {
    const distributions::DistributionPointer& distribution = distributions.distribution(i);
    add({distribution, coding.coded(i, *distribution), targets.names[i]});
  }
}

/// An array's priors as one observation over its elements, so that it is one pass and not many.
/// The mirror elements of a covariance count once.
Observation packed_observation(const compiler::Value& target, const compiler::Value& distributions,
                               const std::string& name) {
  Graph& graph = *target.nodes[0]->graph;
  std::set<Node, graph::ById> seen;
  Nodes elements;
  std::vector<Nodes> by_operand(distributions.distribution(0)->operands().size());
  for (std::size_t i = 0; i < target.nodes.size(); ++i) {
    if (!seen.insert(target.nodes[i]).second) continue;
    elements.push_back(target.nodes[i]);
    const Nodes operands = distributions.distribution(i)->operands();
    for (std::size_t k = 0; k < operands.size(); ++k) by_operand[k].push_back(operands[k]);
  }
  const auto extent = static_cast<graph::Extent>(elements.size());
  const Node place = graph.counter(extent);
  Nodes operands;
  for (const Nodes& options : by_operand) operands.push_back(pick(options, place));
  return {distributions.distribution(0)->with_operands(graph, operands), pick(elements, place),
          name, extent};
}

/// A parameter that has no shape yet takes that of its prior.
void shape_by_prior(compiler::Parameters& parameters, const language::Statement& statement,
                    const compiler::Value& distributions) {
  const language::Target& target = statement.targets[0];
  const compiler::Value* parameter = parameters.find(target.name.text);
  if (statement.targets.size() > 1 || !target.indices.empty() || parameter == nullptr ||
      !parameter->is_single()) {
    return;
  }
  const std::size_t length = distributions.distribution(0)->length();
  if (!distributions.is_single()) parameters.require_axis(target.name, 0, distributions.shape[0]);
  if (length > 0) parameters.require_axis(target.name, 0, compiler::Axis{length});
}

/// Whether an end of a prior's support is finite, and can be a dependent bound.
bool can_bound(Node end) {
  const auto is_infinite = [](Node x) { return x->is_constant() && !std::isfinite(x->number); };
  return is_of_parameters_alone(end) &&
         std::ranges::none_of(graph::reachable({&end, 1}), is_infinite);
}

/// Restricts parameters to their prior's support. If that support is shares of 1, the parameters
/// are a simplex.
void restrict_to_support(compiler::Parameters& parameters, const distributions::Distribution& prior,
                         const Nodes& elements, const Location& where) {
  const auto [lower, upper] = prior.support();
  for (const Node element : elements) {
    parameters.restrict(element,
                        {lower->is_constant() ? lower->number : -infinity,
                         upper->is_constant() ? upper->number : infinity},
                        where);
    // An end that cannot be a bound still holds, as the density is 0 beyond it.
    if (prior.length() > 0) continue;
    if (can_bound(lower)) parameters.restrict_by(element, lower, true);
    if (can_bound(upper)) parameters.restrict_by(element, upper, false);
  }
  const Node sum = prior.outcome_sum();
  if (!sum) return;
  if (!sum->is_constant(1) || !lower->is_constant(0)) {
    throw InputError(where, "a prior can fix the sum of its parameters only as shares of 1");
  }
  parameters.restrict(distributions::Argument{"outcome of " + prior.name(),
                                              distributions::Domain::simplex, elements},
                      where);
}

void add_lkj_statement(ModelStatements& model, const language::Statement& statement) {
  const language::Target& target = statement.targets[0];
  if (statement.targets.size() > 1 || target.is_slopes ||
      model.parameters->find(target.name.text) == nullptr) {
    throw InputError(target.name.where, "lkj is the prior of one parameter, which is a matrix",
                     "write R ~ lkj(2), and list R in 'parameters'");
  }
  // R[3, 3] may be the whole of a 3 by 3 matrix.
  const bool is_whole = compile_targets(model.compiler, statement).value.nodes ==
                        model.parameters->find(target.name.text)->nodes;
  const language::Target subject = is_whole ? language::Target{target.name} : target;
  for (const Nodes& x : compile_correlations(model.compiler, expression_of(subject))) {
    const std::size_t side = distributions::triangle_side(x.size()) + 1;
    model.prior.push_back({compile_lkj(model.compiler, statement.value, side),
                           x[0],
                           target.name.text,
                           scalar,
                           {x.begin() + 1, x.end()}});
    model.prior_terms.push_back(model.prior.back());
  }
}

void add_prior(ModelStatements& model, const language::Statement& statement, const Targets& targets,
               const compiler::Value& distributions) {
  const Name& name = statement.targets[0].name;
  const compiler::Value& target = targets.value;
  for (std::size_t i = 0; i < target.nodes.size(); ++i) {
    if (target.nodes[i]->kind == graph::Kind::parameter) continue;
    const Name& other = statement.targets[statement.targets.size() > 1 ? i : 0].name;
    throw InputError(
        other.where, fmt::format("'{}' is not a parameter, so it takes no prior", other.text),
        "list it in 'parameters', or put the prior on the parameters that it is made of");
  }
  const distributions::DistributionPointer& first = distributions.distribution(0);
  if (distributions.extent() == per_row || first->is_discrete()) {
    throw InputError(statement.value.where,
                     "a prior must be continuous, and the same for all rows");
  }
  if (first->length() > 0) {
    for (const Observation& each : vector_observations(targets, distributions, scalar)) {
      restrict_to_support(*model.parameters, *each.distribution, each.outcomes(),
                          statement.value.where);
      model.prior.push_back(each);
      model.prior_terms.push_back(each);
    }
    return;
  }
  for (std::size_t i = 0; i < target.nodes.size(); ++i) {
    restrict_to_support(*model.parameters, *distributions.distribution(i), {target.nodes[i]},
                        statement.value.where);
    model.prior_terms.push_back(
        {distributions.distribution(i), target.nodes[i], name.text, scalar});
  }
  model.prior.push_back(target.nodes.size() > 1
                            ? packed_observation(target, distributions, name.text)
                            : Observation{first, target.nodes[0], name.text, scalar});
}

void add_prior_statement(ModelStatements& model, const language::Statement& statement) {
  if (calls_lkj(model.compiler, statement.value)) return add_lkj_statement(model, statement);
  const Targets targets = compile_targets(model.compiler, statement);
  const compiler::Value distributions =
      model.compiler.distributions(statement.value, {.elements = last_axis(targets.value)});
  shape_by_prior(*model.parameters, statement, distributions);
  require_fit(targets.value, distributions, statement);
  add_prior(model, statement, targets, distributions);
}

void add_model_statement(ModelStatements& model, const language::Statement& statement,
                         const experiment::MethodEntry& method) {
  if (!statement.random) return model.compiler.define(statement);
  if (!is_effect_statement(model.compiler, statement))
    return add_likelihood_statement(model, statement, method.model);
  const loader::EstimatorTraits traits(
      *model.compiler.registry().estimator(method.estimator.name).descriptor);
  if (!traits.gives_posterior) return add_effect_terms(model, statement);
  const auto [targets, distributions] = declare_effects(model, statement);
  add_prior(model, statement, targets, distributions);
}

/// A `~` waits until any recursion that it may read is defined.
void add_model_statements(ModelStatements& model, const experiment::MethodEntry& method) {
  compiler::Compiler& compiler = model.compiler;
  compiler.later_names().expect(names_read_ahead(method.model, false));
  const auto must_wait = [&](const language::Statement& statement) {
    std::set<std::string> names;
    collect_names(statement.value, names);
    return compiler.later_names().are_awaited() ||
           std::ranges::any_of(names, [&](const std::string& name) {
             return compiler.later_names().expects(name) && !compiler.definitions().contains(name);
           });
  };
  std::vector<const language::Statement*> waiting;
  for (const language::Statement& statement : method.model) {
    if (statement.random && must_wait(statement)) {
      waiting.push_back(&statement);
    } else {
      add_model_statement(model, statement, method);
    }
  }
  for (const language::Statement* statement : waiting)
    add_model_statement(model, *statement, method);
}

Node compile_loss(compiler::Compiler& compiler, const language::Expression& code) {
  const compiler::Value loss = compiler.numbers(code);
  if (!loss.is_single() || loss.extent() != per_row) {
    throw InputError(code.where, "the loss must be one number for each row",
                     "write one row's loss, such as (y - f)^2; it is averaged for you");
  }
  return loss.nodes[0];
}

Node compile_penalty(compiler::Compiler& compiler, const language::Expression& code) {
  const compiler::Value penalty = compiler.numbers(code);
  if (!penalty.is_single() || penalty.extent() != scalar) {
    throw InputError(code.where, "the penalty must be one number",
                     "add it up, as in lambda*sum(slopes(b)^2)");
  }
  return penalty.nodes[0];
}

void compile_once(ModelStatements& model, const experiment::MethodEntry& method) {
  model.compiler.set_parameters(*model.parameters);
  for (const experiment::ParameterEntry& entry : method.parameters) {
    if (!entry.is_element) declare(model.compiler, entry);
  }
  add_model_statements(model, method);
  for (const language::Statement& statement : method.prior) {
    statement.random ? add_prior_statement(model, statement) : model.compiler.define(statement);
  }
  if (method.loss) model.loss = compile_loss(model.compiler, *method.loss);
  if (method.penalty) model.penalty = compile_penalty(model.compiler, *method.penalty);
  for (const auto& [name, code] : expression_options(method.estimator, model.compiler.registry())) {
    const compiler::Value value = model.compiler.numbers(code);
    if (!value.is_single())
      throw InputError(code.where, fmt::format("'{}' must be one number for each row", name));
    model.expression_options[name] = broadcast(value.nodes[0], per_row);
  }
  model.parameters->require_labels();
  apply_settings(model.compiler, method.parameters);
}

void require_used(const ModelStatements& model) {
  Nodes roots{model.loss, model.penalty};
  std::erase(roots, Node());
  for (const auto& option : model.expression_options) roots.push_back(option.second);
  for (const auto* observations : {&model.likelihood, &model.prior}) {
    for (const Observation& observation : *observations) {
      const Nodes own = observation.nodes();
      roots.insert(roots.end(), own.begin(), own.end());
    }
  }
  for (const EffectTerm& term : model.effects)
    std::ranges::copy(term.distribution->operands(), std::back_inserter(roots));
  const std::vector<std::uint32_t> used = graph::parameters_of(roots);
  for (const auto& [name, value] : model.parameters->groups()) {
    if (std::ranges::any_of(value.nodes, [&](Node x) {
          return x->has_parameters() && std::ranges::binary_search(used, x->index);
        }))
      continue;
    throw InputError(name.where,
                     fmt::format("the parameter '{}' is not in the {}", name.text,
                                 model.loss ? "loss" : "likelihood"),
                     "use it in the model, or take it out of 'parameters'");
  }
}

/// The coordinates of a simplex cover all of it, so a narrower bound would be ignored.
void require_free_shares(const compiler::Parameters& parameters) {
  for (const compiler::Simplex& simplex : parameters.simplexes()) {
    for (const std::uint32_t index : simplex) {
      const compiler::Parameter& share = parameters.elements()[index];
      if (graph::Bounds{0, 1}.within(share.bounds) && !share.has_dependent_bound()) continue;
      throw InputError(share.where,
                       fmt::format("'{}' is a share, so it takes no bounds of its own", share.name),
                       "write the shares out so that they sum to 1, as in [a, b, 1 - a - b]");
    }
  }
}

void add_saturation(ModelStatements& model) {
  for (Observation& observation : model.likelihood) {
    const Nodes operands = observation.distribution->operands();
    const Nodes saturating = model.compiler.with_saturation(operands);
    if (saturating == operands) continue;
    observation.distribution =
        observation.distribution->with_operands(model.compiler.graph(), saturating);
  }
  if (model.loss) model.loss = model.compiler.with_saturation({&model.loss, 1})[0];
}

}  // namespace

Nodes Observation::outcomes() const {
  Nodes all{outcome};
  all.insert(all.end(), further_outcomes.begin(), further_outcomes.end());
  return all;
}

Nodes Observation::nodes() const {
  Nodes all = distribution->operands();
  for (const Node each : outcomes()) all.push_back(each);
  return all;
}

ModelStatements compile_statements(const compiler::Compiler& blank,
                                   const experiment::MethodEntry& method) {
  ModelStatements model{std::make_unique<compiler::Parameters>(blank.graph()), blank};
  for (const language::Statement& statement : method.model)
    expect_coefficients(*model.parameters, statement.value);
  if (method.loss) expect_coefficients(*model.parameters, *method.loss);
  for (const auto& option : expression_options(method.estimator, blank.registry()))
    expect_coefficients(*model.parameters, option.second);
  // Each round that ends early has made a shape larger or firmer, so there are few rounds.
  for (;;) {
    try {
      compile_once(model, method);
      break;
    } catch (const compiler::Reshaped&) {
      model.parameters->restart();
      model = {std::move(model.parameters), blank};
    }
  }
  require_used(model);
  require_free_shares(*model.parameters);
  add_saturation(model);
  if (!model.effects.empty()) separate_typical_level(model);
  model.parameters->freeze();
  for (const auto& [name, value] : model.parameters->groups())
    model.compiler.label_truth(name.text, value.shape);
  return model;
}

}  // namespace thetahat::model
