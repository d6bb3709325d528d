#include "modelling/model/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/branches.hpp"
#include "modelling/model/effects/marginal_model.hpp"
#include "modelling/model/optima/one_optimum.hpp"
#include "modelling/model/optima/start_values.hpp"
#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::model {
namespace {

/// The observations' operands and outcomes, in one list.
Nodes nodes_in(const std::vector<Observation>& observations) {
  Nodes all;
  for (const Observation& observation : observations) {
    const Nodes own = observation.nodes();
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

std::vector<Observation> with_nodes(std::vector<Observation> observations, NodeSpan nodes) {
  for (Observation& observation : observations) {
    const std::size_t count = observation.distribution->operands().size();
    observation.distribution =
        observation.distribution->with_operands(*nodes[0]->graph, nodes.first(count));
    observation.outcome = nodes[count];
    Nodes& further = observation.further_outcomes;
    std::ranges::copy(nodes.subspan(count + 1, further.size()), further.begin());
    nodes = nodes.subspan(count + 1 + further.size());
  }
  return observations;
}

bool any_has_parameters(const Nodes& nodes) {
  return std::ranges::any_of(nodes, [](Node x) { return x->has_parameters(); });
}

class Builder {
 public:
  Builder(Model& model, const graph::Rows& rows, std::vector<graph::Bounds> bounds)
      : model_(model), rows_(rows), ranges_(std::move(bounds)) {}

  void add_likelihood(const Observation& observation) {
    const distributions::Distribution& distribution = *observation.distribution;
    const distributions::RowLogLikelihood row =
        distribution.row_log_likelihood(observation.outcomes());
    for (const Node node : graph::reachable(distribution.operands())) {
      if (node->kind == graph::Kind::log_tail) ranges_.assume(node, {-infinity, 0});
    }
    const Node penalty = argument_penalty(distribution);
    add_domain_constraints(observation);
    model_.observations.push_back(observation);
    model_.likelihood.push_back(
        {model_.is_prior_only ? distribution.graph().constant(0) : row.log_likelihood + penalty,
         rows_.weights()});
    model_.checks.push_back({row.possible,
                             distribution.length() == 0 ? observation.outcome : Node(),
                             observation.name, distribution.complaint()});
    if (model_.is_prior_only) return;
    for (const distributions::SupportLimit& limit : row.limits) add_limit(limit, observation);
  }

  void add_prior(const Observation& observation) {
    const distributions::Distribution& distribution = *observation.distribution;
    const auto [lower, upper] = distribution.support();
    const bool is_inside = distribution.length() == 0 && lower->is_constant() &&
                           upper->is_constant() &&
                           ranges_.of(observation.outcome).within({lower->number, upper->number});
    const Node density = is_inside ? distribution.log_density(observation.outcome)
                                   : joint_log_density(distribution, observation.outcomes());
    model_.prior.push_back({density + argument_penalty(distribution), {}, observation.extent});
  }

  /// `penalty` may be none.
  void add_loss(Node loss, Node penalty) {
    model_.loss = model_.centring.to_working({&loss, 1})[0];
    model_.likelihood.push_back({-model_.loss, rows_.weights()});
    for (const Node part : graph::reachable({&loss, 1})) {
      if (part->kind != graph::Kind::column || part->extent != per_row) continue;
      model_.checks.push_back({equal(part, part), {}, "a column of the loss", "is not a number"});
    }
    if (!penalty) return;
    model_.penalty = model_.centring.to_working({&penalty, 1})[0];
    model_.prior.push_back({-(rows_.total_weight() * model_.penalty), {}, scalar});
  }

 private:
  /// -infinity where the parameters put an argument outside its domain, and 0 elsewhere. An
  /// argument of the data alone is checked once instead.
  Node argument_penalty(const distributions::Distribution& distribution) {
    Node valid = distribution.graph().constant(1);
    for (const distributions::Argument& argument : distribution.arguments()) {
      const Node first = argument.elements[0];
      if (!any_has_parameters(argument.elements)) {
        const bool is_checkable = std::ranges::all_of(
            argument.elements, [](Node x) { return x->extent == scalar || x->extent == per_row; });
        if (!is_checkable) continue;
        model_.checks.push_back({is_valid(argument), argument.elements.size() == 1 ? first : Node(),
                                 "the " + argument.name, "must be " + describe(argument.domain)});
      } else if (!is_valid_by_construction(argument)) {
        valid = both(valid, is_valid(argument));
        if (argument.domain != distributions::Domain::covariance) continue;
        model_.unexplained_fractions.push_back(
            rows_.least(distributions::least_unexplained(argument.elements)));
      }
    }
    return select(valid, 0, -infinity);
  }

  bool is_valid_by_construction(const distributions::Argument& argument) {
    if (argument.domain == distributions::Domain::simplex ||
        argument.domain == distributions::Domain::covariance) {
      const auto& known =
          argument.domain == distributions::Domain::simplex ? model_.simplexes : model_.covariances;
      const auto lists = compiler::parameter_lists_in(argument.elements);
      return !lists.empty() && std::ranges::all_of(lists, [&](const auto& list) {
        return std::ranges::find(known, list) != known.end();
      });
    }
    return std::ranges::all_of(argument.elements, [&](Node element) {
      return ranges_.of(element).within(argument.bounds(0));
    });
  }

  /// For links that can leave their argument's domain, as exp can that of a probability.
  void add_domain_constraints(const Observation& observation) {
    using distributions::Domain;
    Nodes sizes;
    std::size_t operand = 0;
    for (const distributions::Argument& argument : observation.distribution->arguments()) {
      for (const Node x : argument.elements) {
        const std::size_t place = operand++;
        if (!x->has_parameters() || argument.domain == Domain::covariance) continue;
        const graph::Bounds domain = argument.bounds(0), range = ranges_.of(x);
        if (argument.domain == Domain::probability && range.upper > 1)
          model_.domain_constraints.push_back({x, 1 - x, argument.name});
        if (!(range.lower < domain.lower)) continue;
        if (sizes.empty())
          sizes = observation.distribution->start(observation.outcomes(), rows_, 0);
        const Node size =
            domain.upper == infinity && sizes[place] ? rows_.average(sizes[place]) : Node();
        model_.domain_constraints.push_back(
            {x, size ? x / select(less(0, size), size, 1) : x, argument.name});
      }
    }
  }

  void add_limit(const distributions::SupportLimit& limit, const Observation& observation) {
    if (limit.rows->has_parameters()) return;
    require_reach(limit, observation);
    if (limit.end->kind == graph::Kind::parameter || limit.end->kind == graph::Kind::gather) {
      narrow_bounds(limit);
    } else if (!observation.distribution->is_discrete()) {
      add_support_constraint(limit);
    }
  }

  /// Rules out the data that an end of the support cannot get past, as a positive minimum cannot
  /// get below 0.
  void require_reach(const distributions::SupportLimit& limit, const Observation& observation) {
    const graph::Bounds range = ranges_.of(limit.end);
    const double farthest = limit.is_lower_end ? range.lower : range.upper;
    if (std::isinf(farthest)) return;
    const distributions::Distribution& distribution = *observation.distribution;
    const Node is_beyond =
        limit.is_lower_end ? at_most(limit.rows, farthest) : at_most(farthest, limit.rows);
    model_.checks.push_back(
        {negation(is_beyond), distribution.length() == 0 ? observation.outcome : Node(),
         observation.name,
         fmt::format("{}, whose {} end must be {} {}", distribution.complaint(),
                     limit.is_lower_end ? "lower" : "upper", limit.is_lower_end ? "above" : "below",
                     text::shortest(farthest))});
  }

  void add_support_constraint(const distributions::SupportLimit& limit) {
    const Node x = limit.rows;
    const Node greatest = rows_.greatest(select(is_finite(x), x, -infinity));
    const Node range = greatest - rows_.least(select(is_finite(x), x, infinity));
    const Node size =
        select(less(0, range), range, select(less(0, abs(greatest)), abs(greatest), 1));
    model_.support_constraints.push_back(
        {limit.end, (limit.is_lower_end ? x - limit.end : limit.end - x) / size});
  }

  void narrow_bounds(const distributions::SupportLimit& limit) {
    const Node node = limit.end;
    const bool is_picked = node->kind == graph::Kind::gather;
    for (std::size_t k = 0; k < (is_picked ? node->table.size() : 1); ++k) {
      const std::uint32_t index = is_picked ? node->table[k] : node->index;
      const Node values = !is_picked
                              ? limit.rows
                              : select(equal(node->inputs[0], static_cast<double>(k)), limit.rows,
                                       limit.is_lower_end ? infinity : -infinity);
      if (limit.is_lower_end) {
        model_.upper[index] = smaller(model_.upper[index], rows_.least(values));
      } else {
        model_.lower[index] = larger(model_.lower[index], rows_.greatest(values));
      }
    }
  }

  Model& model_;
  const graph::Rows& rows_;
  graph::Ranges ranges_;
};

/// The family's closed-form fit, or nothing. The model must be one family, each of whose arguments
/// is a parameter of its own or a known count.
ClosedForm closed_form(const ModelStatements& statements, const graph::Rows& rows) {
  if (statements.likelihood.size() != 1 ||
      std::ranges::any_of(statements.parameters->elements(), &compiler::Parameter::is_linked)) {
    return {};
  }
  const distributions::DistributionPointer& distribution = statements.likelihood[0].distribution;
  const std::size_t size = statements.parameters->elements().size();
  std::vector<std::size_t> operand_of(size, SIZE_MAX);
  std::size_t operands = 0;
  for (const distributions::Argument& argument : distribution->arguments()) {
    for (const Node element : argument.elements) {
      const bool is_own =
          element->kind == graph::Kind::parameter && operand_of[element->index] == SIZE_MAX;
      if (!is_own && argument.domain != distributions::Domain::count) return {};
      if (is_own) operand_of[element->index] = operands;
      ++operands;
    }
  }
  if (std::ranges::count(operand_of, SIZE_MAX) > 0) return {};
  const Nodes outputs = distribution->closed_form(statements.likelihood[0].outcomes(), rows);
  if (outputs.empty()) return {};

  ClosedForm form{.results = {outputs.back() * rows.total_weight(), rows.total_weight()}};
  for (const std::size_t i : operand_of) form.results.push_back(outputs[i]);
  const bool is_joined = outputs[operands]->is_vector();
  if (is_joined) form.results.push_back(outputs[operands]);
  for (const std::size_t i : operand_of) {
    for (const std::size_t j : operand_of) {
      if (is_joined) {
        form.places.push_back(operands * i + j);
      } else {
        form.results.push_back(outputs[operands * (i + 1) + j]);
      }
    }
  }
  return form;
}

/// What the data allow one parameter also limits those that it is ordered with.
void pass_on_supports(Model& model) {
  const auto put_in_order = [&](Node low, Node high) {
    if (!low || !high || low->kind != graph::Kind::parameter ||
        high->kind != graph::Kind::parameter)
      return;
    const std::uint32_t i = low->index, j = high->index;
    if (!model.upper[j]->is_constant()) model.upper[i] = smaller(model.upper[i], model.upper[j]);
    if (!model.lower[i]->is_constant()) model.lower[j] = larger(model.lower[j], model.lower[i]);
  };
  // Backward and then forward, which serves a chain of either direction.
  const std::size_t size = model.parameters.size();
  for (std::size_t k = 0; k < 2 * size; ++k) {
    const std::size_t i = k < size ? size - 1 - k : k - size;
    const Node own = model.lower[i]->graph->parameter(i);
    put_in_order(model.parameters[i].dependent_lower, own);
    put_in_order(own, model.parameters[i].dependent_upper);
  }
}

/// A dependent bound tells the components of a mixture apart, though no density shows that.
void drop_switches_of_linked_parameters(Model& model) {
  std::erase_if(model.mixtures.label_switches, [&](const LabelSwitch& each) {
    for (std::uint32_t i = 0; i < model.parameters.size(); ++i) {
      const Node value = each.parameters[i];
      if (model.parameters[i].is_linked() && value != value->graph->parameter(i)) return true;
    }
    return false;
  });
}

}  // namespace

bool has_effects(const Model& model) {
  return model.marginal && !model.marginal->groupings.empty();
}

Model build_model(const ModelStatements& statements, const graph::Rows& rows,
                  ModelOptions options) {
  Graph& graph = statements.compiler.graph();
  Model model{statements.parameters->elements(), statements.parameters->simplexes(),
              statements.parameters->covariances()};
  model.is_fast = options.fast_paths;
  model.is_prior_only = options.is_prior_only;
  model.prior_terms = statements.prior;
  for (const compiler::Parameter& parameter : model.parameters) {
    model.lower.push_back(graph.constant(parameter.bounds.lower));
    model.upper.push_back(graph.constant(parameter.bounds.upper));
  }

  Nodes nodes = nodes_in(statements.likelihood);
  if (statements.loss) nodes = {with_explicit_kinks(statements.loss)};
  if (options.fast_paths && !options.is_prior_only) {
    model.closed_form = closed_form(statements, rows);
    nodes = with_linear_nodes(nodes);
    if (options.centres) {
      model.centring = Centring(
          nodes, model.parameters, rows,
          options.is_for_posterior ? in_nested_vectors(statements) : std::set<std::uint32_t>());
    }
  }
  if (!statements.effects.empty() || options.restricts_likelihood) {
    model.closed_form = {};
    model.marginal = std::make_shared<const MarginalModel>(
        build_marginal_model(statements, model, rows, options));
  }
  model.start = model.centring.working_values(start_values(statements, rows));
  if (std::ranges::any_of(model.parameters,
                          [](const compiler::Parameter& each) { return each.start.has_value(); })) {
    model.own_start = model.centring.working_values(own_start_values(statements, rows));
  }
  model.mixtures = find_mixtures(statements, model.centring, rows);
  if (options.is_prior_only) model.mixtures.starts.clear();
  if (options.is_for_posterior) drop_switches_of_linked_parameters(model);

  Builder builder(model, rows, statements.parameters->bounds());
  for (const Observation& observation :
       with_nodes(statements.likelihood, model.centring.to_working(nodes))) {
    builder.add_likelihood(observation);
  }
  for (const Observation& observation :
       with_nodes(statements.prior, model.centring.to_working(nodes_in(statements.prior)))) {
    builder.add_prior(observation);
  }
  pass_on_supports(model);
  for (const auto& [holds, subject] : statements.level_conditions)
    model.checks.push_back({holds, {}, subject, "must be the same for all rows within a level"});
  if (statements.loss) builder.add_loss(nodes[0], statements.penalty);
  for (const auto& [name, value] : statements.expression_options)
    model.expression_options[name] = model.centring.to_working(
        options.fast_paths ? with_linear_nodes({&value, 1}) : Nodes{value})[0];
  model.has_one_optimum = model.marginal ? needs_one_search(model) : has_one_optimum(model);
  if (!model.has_one_optimum) model.change_points = find_change_points(model);
  if (options.is_for_posterior) model.prior_outline = outline_prior(statements, model);
  return model;
}

}  // namespace thetahat::model
