#include "modelling/model/effects/effect_statements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/level_draws.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/linear_predictors.hpp"

namespace thetahat::model {
namespace {

constexpr std::uint32_t first_effect_slot = 1U << 24;
constexpr double most_classes = 20;

using Replaced = std::map<Node, Node, graph::ById>;

Nodes with_replaced(NodeSpan nodes, const Replaced& replaced) {
  return graph::substitute(nodes, [&](Node node) {
    const auto found = replaced.find(node);
    return found == replaced.end() ? Node() : found->second;
  });
}

/// The brackets' columns and lengths, and a distribution for each number or vector of one level.
struct Outline {
  compiler::Value effects, distributions;
};

Outline compile_outline(compiler::Compiler& compiler, const language::Statement& statement) {
  Outline outline{outline_of(compiler, statement)};
  compiler::Value& effects = outline.effects;
  outline.distributions = compiler.distributions(
      statement.value,
      {.elements = effects.is_single() ? std::nullopt : std::optional(effects.shape.back())});
  const distributions::Distribution& first = *outline.distributions.distribution(0);
  if (statement.targets.size() > 1) require_fit(effects, outline.distributions, statement);
  if (!effects.is_single())
    effects.shape = shape_of_outcomes(effects.shape, first, statement.targets[0].name.where);
  effects.shape = common_shape(effects.shape, outline.distributions.shape, statement.where);
  if (first.length() > 0) effects.shape.push_back({first.length()});
  const auto has_parameters = [](Node column) { return column->has_parameters(); };
  if (std::ranges::any_of(effects.by, has_parameters) || reads_effects(effects.by))
    throw InputError(statement.targets[0].indices[0].where, "an effect's levels must be data");
  return outline;
}

void require_integrable(const distributions::Distribution& family, const Location& where) {
  if (family.length() > 0 && family.outcome_form() != TH_FORM_NORMAL)
    throw InputError(where, "a vector of random effects must be multivariate normal");
  if (family.is_discrete() && classes_of(family).empty()) {
    throw InputError(
        where, fmt::format("a discrete random effect can have at most {} values", most_classes),
        "for latent classes, use bernoulli or categorical");
  }
}

/// Rows in the upper classes are those with high outcomes, so that the classes start apart.
Node typical_class(const std::vector<double>& classes, Node outcome, const graph::Rows& rows) {
  const Node deviation = outcome - rows.average(outcome);
  const Node sd = sqrt(rows.average(deviation * deviation));
  Node value = outcome->graph->constant(classes[0]);
  for (std::size_t k = 1; k < classes.size(); ++k) {
    const double share = static_cast<double>(k) / static_cast<double>(classes.size());
    value = value + less(numerics::normal_quantile(share) * sd, deviation);
  }
  return value;
}

void refuse_misused_effects(const ModelStatements& model) {
  const Location& where = model.effects[0].where;
  if (model.likelihood.empty())
    throw InputError(where, "this model has random effects, but no outcome", "add y ~ ...");
  Nodes read;
  for (const Observation& observation : model.likelihood) {
    if (reads_effects(observation.outcomes())) {
      throw InputError(where,
                       fmt::format("the outcome '{}' reads a random effect", observation.name),
                       "an effect belongs in a distribution's arguments");
    }
    std::ranges::copy(observation.distribution->operands(), std::back_inserter(read));
  }
  for (const EffectTerm& term : model.effects)
    std::ranges::copy(term.distribution->operands(), std::back_inserter(read));
  const Nodes parts = graph::reachable(read);
  if (std::ranges::any_of(parts, [](Node x) {
        return (is_reduction(x->kind) || x->kind == graph::Kind::across_rows) &&
               reads_effects({&x, 1});
      }))
    throw InputError(where, "a random effect cannot be aggregated down the rows, or lagged");
  if (graph::has_parameters_across_rows(read)) {
    throw InputError(where,
                     "random effects cannot be integrated out of a model that has parameters in a "
                     "recursion, or in an aggregate by group",
                     R"(give the parameters priors, and set estimator = "nuts")");
  }
  for (const Observation& prior : model.prior) {
    if (reads_effects(prior.nodes()))
      throw InputError(where, "a prior cannot read a random effect");
  }
  for (const EffectTerm& term : model.effects) {
    if (std::ranges::find_first_of(parts, term.columns) != parts.end()) continue;
    throw InputError(
        term.where, fmt::format("the effect '{}' is not in the model", term.names[0]),
        fmt::format("use it in an argument, as {}[{}]", term.names[0], term.by_names[0]));
  }
}

/// The value that each of the operands' columns has in each level, as single numbers. Gives the
/// operands of one level after another.
std::vector<Nodes> operands_by_level(ModelStatements& model, const Nodes& operands, Node level,
                                     std::size_t levels, const Name& name) {
  const Nodes columns = data_read_by(operands);
  const graph::Rows& rows = model.compiler.rows(name.where);
  std::vector<Replaced> values(levels);
  for (const Node column : columns) {
    Nodes of_levels;
    for (std::size_t l = 0; l < levels; ++l) {
      const Node value =
          rows.greatest(select(equal(level, static_cast<double>(l)), column, -infinity));
      of_levels.push_back(values[l][column] =
                              select(is_finite(value), value, rows.greatest(column)));
    }
    model.level_conditions.emplace_back(equal(column, pick(of_levels, level)),
                                        fmt::format("the distribution of {}", name.text));
  }
  std::vector<Nodes> all;
  for (Replaced& of_level : values) {
    // A column that was only a copy of one number is that number.
    all.push_back(with_replaced(operands, of_level));
    for (Node& operand : all.back()) {
      while (operand->is(numerics::Operation::copy)) operand = operand->inputs[0];
    }
  }
  return all;
}

}  // namespace

bool is_effect_column(Node node) {
  return node->kind == graph::Kind::column && node->index >= first_effect_slot;
}

bool reads_effects(NodeSpan nodes) {
  return std::ranges::any_of(graph::reachable(nodes), is_effect_column);
}

Nodes data_read_by(NodeSpan nodes) {
  std::set<Node, graph::ById> mixed, found;
  const auto add_if_data = [&](Node node) {
    if (node->extent == per_row && !mixed.contains(node)) found.insert(node);
  };
  for (const Node node : graph::reachable(nodes)) {
    if (!node->has_parameters() && !is_effect_column(node) &&
        std::ranges::none_of(node->inputs, [&](Node input) { return mixed.contains(input); }))
      continue;
    mixed.insert(node);
    if (node->is_vector()) std::ranges::for_each(node->inputs, add_if_data);
  }
  std::ranges::for_each(nodes, add_if_data);
  return {found.begin(), found.end()};
}

std::vector<double> classes_of(const distributions::Distribution& distribution) {
  const auto [lower, upper] = distribution.support();
  if (!distribution.is_discrete() || !lower->is_constant() || !upper->is_constant() ||
      !(upper->number - lower->number < most_classes))
    return {};
  std::vector<double> classes(static_cast<std::size_t>(upper->number - lower->number) + 1);
  std::iota(classes.begin(), classes.end(), lower->number);
  return classes;
}

Nodes typical_values(const distributions::Distribution& distribution) {
  Nodes mean = distribution.mean();
  const bool may_be_infinite =
      mean.empty() || mean[0]->is_constant(infinity) || mean[0]->is(numerics::Operation::select);
  if (!may_be_infinite || distribution.length() > 0) return mean;
  return {quantile(distribution, distribution.graph().constant(0.5))};
}

bool is_effect_statement(compiler::Compiler& compiler, const language::Statement& statement) {
  const language::Target& target = statement.targets[0];
  if (target.indices.empty() || compiler.definitions().contains(target.name.text)) return false;
  const language::Expression& index = target.indices[0];
  if (index.kind == language::Expression::Kind::name && !compiler.knows(index.text)) return false;
  return compiler.compile(index).extent() == per_row;
}

void add_effect_terms(ModelStatements& model, const language::Statement& statement) {
  compiler::Compiler& compiler = model.compiler;
  for (const language::Target& target : statement.targets) {
    if (model.parameters->find(target.name.text) == nullptr) continue;
    throw InputError(target.name.where,
                     fmt::format("'{}' is a random effect, and so no parameter", target.name.text),
                     "take it out of 'parameters'");
  }
  auto [effects, distributions] = compile_outline(compiler, statement);
  std::vector<std::string> names = element_names(statement.targets[0].name.text, effects.shape);
  for (std::size_t k = 0; statement.targets.size() > 1 && k < names.size(); ++k)
    names[k] = statement.targets[k].name.text;
  EffectTerm blank{.where = statement.where, .by = effects.by};
  for (const language::Expression& index :
       std::span(statement.targets[0].indices).first(effects.by.size())) {
    blank.by_names.push_back(compiler::as_written(index));
    blank.labels.push_back(compiler.compile(index).text);
  }

  std::uint32_t slot = first_effect_slot;
  for (const EffectTerm& term : model.effects) slot += term.columns.size();
  const std::size_t length = std::max<std::size_t>(distributions.distribution(0)->length(), 1);
  const std::vector<double> classes = classes_of(*distributions.distribution(0));
  for (std::size_t first = 0; first < names.size(); first += length) {
    EffectTerm& term = model.effects.emplace_back(blank);
    term.distribution = distributions.distribution(first / length);
    require_integrable(*term.distribution, statement.value.where);
    for (std::size_t k = first; k < first + length; ++k) {
      term.names.push_back(names[k]);
      term.columns.push_back(compiler.graph().column(slot++, classes == std::vector{0.0, 1.0}));
      effects.nodes.push_back(term.columns.back());
    }
  }
  if (!classes.empty()) effects.listed = compiler::number_levels(classes);
  if (statement.targets.size() == 1) return compiler.define(statement.targets[0].name, effects);
  for (std::size_t k = 0; k < names.size(); ++k)
    compiler.define(statement.targets[k].name, {.nodes = {effects.nodes[k]}, .by = effects.by});
}

std::pair<Targets, compiler::Value> declare_effects(ModelStatements& model,
                                                    const language::Statement& statement) {
  compiler::Compiler& compiler = model.compiler;
  const auto [effects, distributions] = compile_outline(compiler, statement);
  const Name& name = statement.targets[0].name;
  if (distributions.distribution(0)->is_discrete()) {
    throw InputError(statement.value.where, "a Bayesian estimator cannot take a discrete effect",
                     "sum it out with mixture(...), or use mle or map");
  }
  compiler::Shape levels;
  Node level = compiler.graph().constant(0), is_seen = compiler.graph().constant(1);
  for (const language::Expression& index :
       std::span(statement.targets[0].indices).first(effects.by.size())) {
    const compiler::Value column = compiler.compile(index);
    const compiler::Axis& axis = levels.emplace_back(
        compiler::Axis::of(compiler.levels_of(column, index.where), compiler::as_written(index)));
    const Node place = column.text ? column.nodes[0] : place_among(*axis.levels, column.nodes[0]);
    const auto size = static_cast<double>(axis.size);
    level = level * size + place;
    is_seen = both(is_seen, equal(place, floor(larger(smaller(place, size - 1), 0))));
  }
  compiler::Shape shape = levels;
  if (statement.targets.size() == 1) std::ranges::copy(effects.shape, std::back_inserter(shape));
  std::vector<Nodes> arrays;
  for (const language::Target& target : statement.targets) {
    arrays.push_back(model.parameters->declare(target.name).nodes);
    for (std::size_t k = 0; k < shape.size(); ++k)
      model.parameters->require_axis(target.name, k, shape[k]);
  }

  Targets targets;
  for (std::size_t i = 0; i < arrays[0].size(); ++i) {
    for (const Nodes& array : arrays) {
      targets.value.nodes.push_back(array[i]);
      targets.names.push_back(model.parameters->elements()[array[i]->index].name);
    }
  }
  const std::size_t length = std::max<std::size_t>(distributions.distribution(0)->length(), 1);
  const std::size_t count = size_of(effects.shape) / length;
  compiler::Value priors{.shape = {{size_of(levels) * count}}};
  priors.distributions.resize(priors.shape[0].size);
  for (std::size_t k = 0; k < count; ++k) {
    const distributions::Distribution& written = *distributions.distribution(k);
    SampledEffects& term = model.sampled_effects.emplace_back(SampledEffects{
        effects.by, is_seen, distributions.distribution(k), std::vector<Nodes>(length)});
    for (std::size_t i = 0; i < size_of(levels) * length; ++i)
      term.parameters[i % length].push_back(
          targets.value.nodes[(i / length * count + k) * length + i % length]);
    std::size_t place = k;
    for (const Nodes& operands :
         operands_by_level(model, written.operands(), level, size_of(levels), name))
      priors.distributions[std::exchange(place, place + count)] =
          written.with_operands(compiler.graph(), operands);
  }
  return {targets, priors};
}

Nodes with_effects_drawn(NodeSpan nodes, const std::vector<EffectTerm>& terms) {
  // The outcomes' own draws have the sites from 0.
  distributions::Draws draws{.next_site = first_effect_slot};
  Replaced drawn;
  for (const EffectTerm& term : terms) {
    const auto given = term.distribution->with_operands(
        term.distribution->graph(), with_replaced(term.distribution->operands(), drawn));
    const Nodes values = sample_by_level(*given, term.by, draws);
    for (std::size_t k = 0; k < values.size(); ++k) drawn[term.columns[k]] = values[k];
  }
  return terms.empty() ? Nodes(nodes.begin(), nodes.end())
                       : with_replaced(without_linear_nodes(nodes), drawn);
}

void separate_typical_level(ModelStatements& model) {
  refuse_misused_effects(model);
  Graph& graph = model.compiler.graph();
  Replaced typical;
  for (const EffectTerm& term : model.effects) {
    const auto given = term.distribution->with_operands(
        graph, with_replaced(term.distribution->operands(), typical));
    const Nodes values = given->is_discrete()
                             ? Nodes{typical_class(classes_of(*given), model.likelihood[0].outcome,
                                                   model.compiler.rows(term.where))}
                             : typical_values(*given);
    for (std::size_t k = 0; k < values.size(); ++k) typical[term.columns[k]] = values[k];
  }
  model.conditional = model.likelihood;
  for (Observation& observation : model.likelihood) {
    const Nodes operands = without_linear_nodes(observation.distribution->operands());
    observation.distribution =
        observation.distribution->with_operands(graph, with_replaced(operands, typical));
  }
}

}  // namespace thetahat::model
