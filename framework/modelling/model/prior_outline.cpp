#include "modelling/model/prior_outline.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/conjugacy.hpp"
#include "modelling/model/constraints/prior_constraints.hpp"
#include "modelling/model/model.hpp"

namespace thetahat::model {
namespace {

using Indices = std::vector<std::uint32_t>;

constexpr std::size_t unranked = SIZE_MAX;
/// The normal probability below -1.
constexpr double one_sd_below = 0.15865525393145705;

/// For each parameter, 0 if it has no parents and else one more than the greatest of its parents'
/// ranks. A parameter on a cycle, or descended from one, stays `unranked`.
std::vector<std::size_t> generations(const std::vector<Indices>& parents) {
  std::vector<std::size_t> ranks(parents.size(), unranked);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t i = 0; i < parents.size(); ++i) {
      const auto is_ranked = [&](std::uint32_t parent) { return ranks[parent] != unranked; };
      if (ranks[i] != unranked || !std::ranges::all_of(parents[i], is_ranked)) continue;
      ranks[i] = 0;
      for (const std::uint32_t parent : parents[i])
        ranks[i] = std::max(ranks[i], ranks[parent] + 1);
      has_grown = true;
    }
  }
  return ranks;
}

/// Whether the statements multiply to a density: one for each parameter, and none in a circle.
bool is_proper(const std::vector<Observation>& prior_terms, const Model& model) {
  std::vector<int> counts(model.parameters.size());
  std::vector<Indices> parents(counts.size());
  std::vector<bool> is_joint(counts.size());
  for (const Observation& prior_term : prior_terms) {
    const Indices own_parents = graph::parameters_of(prior_term.distribution->operands());
    for (const Node outcome : prior_term.outcomes()) {
      ++counts[outcome->index];
      parents[outcome->index] = own_parents;
      is_joint[outcome->index] = bool(prior_term.distribution->outcome_sum());
    }
  }
  const auto is_covered = [&](const compiler::Simplex& shares) { return is_joint[shares[0]]; };
  const auto has_lkj = [&](const auto& matrix) { return has_lkj_prior(matrix, prior_terms); };
  return std::ranges::count(counts, 1) == std::ssize(counts) &&
         std::ranges::all_of(model.covariances, has_lkj) &&
         std::ranges::all_of(model.simplexes, is_covered) &&
         std::ranges::count(generations(parents), unranked) == 0;
}

/// The log of a prior term's probability within its parameters' bounds, or none if that is not
/// known.
Node log_mass_within_bounds(const Observation& prior_term, const Model& model) {
  const distributions::Distribution& prior = *prior_term.distribution;
  Graph& graph = prior.graph();
  const auto [lower, upper] = prior.support();
  std::vector<graph::Bounds> all_bounds;
  if (lower->has_parameters() || upper->has_parameters()) {
    for (const compiler::Parameter& parameter : model.parameters)
      all_bounds.push_back(parameter.bounds);
  }
  graph::Ranges ranges(std::move(all_bounds));
  const graph::Bounds support{ranges.of(lower).lower, ranges.of(upper).upper};
  const auto bounds_of = [&](Node outcome) { return model.parameters[outcome->index].bounds; };
  const Nodes outcomes = prior_term.outcomes();
  if (prior.outcome_sum() ||
      std::ranges::all_of(outcomes, [&](Node x) { return support.within(bounds_of(x)); })) {
    return graph.constant(0);
  }
  if (prior.length() > 0 || !graph::parameters_of(prior.operands()).empty()) return {};
  try {
    const graph::Bounds bounds = bounds_of(prior_term.outcome);
    return log_between(prior, graph.constant(bounds.lower), graph.constant(bounds.upper));
  } catch (const distributions::Unsupported&) {
    return {};
  }
}

Node log_mass_of(const ModelStatements& statements, const Model& model) {
  if (model.is_prior_only || !is_proper(statements.prior_terms, model)) return {};
  const auto in_order = log_mass_in_order(statements.prior_terms, model.parameters);
  if (!in_order) return {};
  Nodes terms{statements.compiler.graph().constant(*in_order)};
  for (const Observation& prior_term : statements.prior_terms) {
    if (!terms.emplace_back(log_mass_within_bounds(prior_term, model))) return {};
  }
  return add_all(terms);
}

/// The prior's location and scale, from its quantiles so that any family will do; nothing if the
/// spread is fixed. On the log scale the quantiles must be formulas, since a numerical quantile may
/// underflow.
Nodes location_and_scale(const distributions::Distribution& prior, bool is_log) {
  if (prior.length() > 0 || !prior.parts().empty()) return {};
  const auto [lower, upper] = prior.support();
  if (!lower->is_constant(is_log ? 0 : -infinity) || !upper->is_constant(infinity)) return {};
  const auto moves_spread = [](const distributions::Argument& argument) {
    return argument.domain != distributions::Domain::real &&
           !graph::parameters_of(argument.elements).empty();
  };
  if (std::ranges::none_of(prior.arguments(), moves_spread)) return {};

  Nodes quantiles;
  for (const double p : {one_sd_below, 0.5, 1 - one_sd_below}) {
    const Node quantile = prior.quantile(prior.graph().constant(p));
    if (!quantile) return {};
    quantiles.push_back(is_log ? log(quantile) : quantile);
  }
  const auto is_numerical = [](Node x) {
    return x->kind == graph::Kind::call && x->has_parameters();
  };
  if (is_log && std::ranges::any_of(graph::reachable(quantiles), is_numerical)) return {};
  // The scale is taken at a location of 0, so that a narrow spread far from 0 keeps its digits.
  const Node scale = (quantiles[2] - quantiles[0]) / 2;
  std::vector<distributions::Argument> arguments = prior.arguments();
  const auto location =
      std::ranges::find(arguments, distributions::Domain::real, &distributions::Argument::domain);
  if (location == arguments.end()) return {quantiles[1], scale};
  const auto at_zero = [&](Node x) {
    return x == location->elements[0] && x->has_parameters() ? x->graph->constant(0) : Node();
  };
  const Node centred = graph::substitute({&scale, 1}, at_zero)[0];
  return {quantiles[1], centred->has_parameters() ? centred : scale};
}

/// Under centring the prior is on the working parameter less a shift, which joins the location.
std::vector<Nested> find_nested(const ModelStatements& statements, const Model& model,
                                std::vector<bool>& is_taken) {
  std::map<std::pair<const distributions::Distribution*, bool>, Nodes> known;
  std::vector<Nested> all;
  Nodes nodes;
  for (const Observation& prior_term : statements.prior_terms) {
    const std::uint32_t i = prior_term.outcome->index;
    const bool is_log = model.lower[i]->is_constant(0);
    if (is_taken[i] || !model.upper[i]->is_constant(infinity) ||
        !(is_log || model.lower[i]->is_constant(-infinity))) {
      continue;
    }
    const auto [entry, is_new] = known.try_emplace({prior_term.distribution.get(), is_log});
    if (is_new) entry->second = location_and_scale(*prior_term.distribution, is_log);
    if (entry->second.empty()) continue;
    is_taken[i] = true;
    all.push_back({i, is_log});
    nodes.insert(nodes.end(), {prior_term.outcome, entry->second[0], entry->second[1]});
  }

  nodes = model.centring.to_working(nodes);
  for (std::size_t k = 0; k < all.size(); ++k) {
    Graph& graph = statements.compiler.graph();
    const Node own = graph.parameter(all[k].parameter);
    const auto at_zero = [&](Node x) { return x == own ? graph.constant(0) : Node(); };
    all[k].location = nodes[3 * k + 1] - graph::substitute({&nodes[3 * k], 1}, at_zero)[0];
    all[k].scale = nodes[3 * k + 2];
  }
  return all;
}

/// Nothing unless the prior's arguments include a location and a covariance that has parameters.
std::optional<NestedVector> as_nested_vector(const Observation& statement) {
  const distributions::Distribution& prior = *statement.distribution;
  if (prior.length() == 0 || !prior.parts().empty() || statement.extent != scalar) return {};
  NestedVector nested;
  for (const distributions::Argument& argument : prior.arguments()) {
    if (argument.domain == distributions::Domain::real_vector) nested.location = argument.elements;
    if (argument.domain == distributions::Domain::covariance) nested.covariance = argument.elements;
  }
  if (nested.location.size() != prior.length() ||
      nested.covariance.size() != distributions::triangle_size(prior.length()) ||
      graph::parameters_of(nested.covariance).empty()) {
    return {};
  }
  for (const Node outcome : statement.outcomes()) {
    if (outcome->kind != graph::Kind::parameter) return {};
    nested.parameters.push_back(outcome->index);
  }
  return nested;
}

std::vector<NestedVector> find_nested_vectors(const ModelStatements& statements, const Model& model,
                                              std::vector<bool>& is_taken) {
  std::vector<NestedVector> all;
  for (std::size_t term = 0; term < statements.prior.size(); ++term) {
    std::optional<NestedVector> nested = as_nested_vector(statements.prior[term]);
    const auto take = [&](std::uint32_t i) {
      if (is_taken[i] || !model.lower[i]->is_constant(-infinity) ||
          !model.upper[i]->is_constant(infinity)) {
        return false;
      }
      is_taken[i] = true;
      return true;
    };
    if (!nested || !std::ranges::all_of(nested->parameters, take)) continue;
    const distributions::Distribution& prior = *statements.prior[term].distribution;
    if (prior.outcome_form() == TH_FORM_NORMAL && prior.mean() == nested->location &&
        prior.variance() == nested->covariance) {
      nested->normal_term = term;
    }
    nested->location = model.centring.to_working(nested->location);
    nested->covariance = model.centring.to_working(nested->covariance);
    all.push_back(std::move(*nested));
  }
  return all;
}

std::vector<HierarchyLevel> find_hierarchy(const ModelStatements& statements, const Model& model) {
  std::vector<bool> is_taken(model.parameters.size());
  for (std::size_t i = 0; i < is_taken.size(); ++i) is_taken[i] = model.parameters[i].is_linked();
  for (const auto* lists : {&model.simplexes, &model.covariances}) {
    for (const Indices& members : *lists) {
      for (const std::uint32_t i : members) is_taken[i] = true;
    }
  }
  const std::vector<Nested> singles = find_nested(statements, model, is_taken);
  const std::vector<NestedVector> vectors = find_nested_vectors(statements, model, is_taken);

  std::vector<Indices> parents(model.parameters.size());
  for (const Nested& nested : singles)
    parents[nested.parameter] = graph::parameters_of(Nodes{nested.location, nested.scale});
  for (const NestedVector& nested : vectors) {
    Nodes arguments = nested.location;
    arguments.insert(arguments.end(), nested.covariance.begin(), nested.covariance.end());
    const Indices own = graph::parameters_of(arguments);
    for (const std::uint32_t i : nested.parameters) parents[i] = own;
  }
  const std::vector<std::size_t> ranks = generations(parents);
  std::vector<HierarchyLevel> levels;
  const auto level_of = [&](std::uint32_t parameter) -> HierarchyLevel* {
    const std::size_t rank = ranks[parameter];
    if (rank == unranked || rank == 0) return nullptr;
    levels.resize(std::max(levels.size(), rank));
    return &levels[rank - 1];
  };
  for (const Nested& nested : singles) {
    if (HierarchyLevel* level = level_of(nested.parameter)) level->singles.push_back(nested);
  }
  for (const NestedVector& nested : vectors) {
    if (HierarchyLevel* level = level_of(nested.parameters[0])) level->vectors.push_back(nested);
  }
  return levels;
}

}  // namespace

std::vector<std::size_t> independent_factors(const ModelStatements& statements) {
  // Union-find: each parameter points toward the representative of the parameters linked to it.
  Indices links(statements.parameters->elements().size());
  std::iota(links.begin(), links.end(), 0);
  const auto root_of = [&](std::uint32_t i) {
    while (links[i] != i) i = std::exchange(links[i], links[links[i]]);
    return i;
  };
  const auto link = [&](const Indices& linked) {
    for (const std::uint32_t i : linked) links[root_of(i)] = root_of(linked[0]);
  };
  for (const auto* observations : {&statements.likelihood, &statements.prior_terms}) {
    for (const Observation& observation : *observations)
      link(graph::parameters_of(observation.nodes()));
  }
  std::ranges::for_each(statements.parameters->simplexes(), link);
  std::ranges::for_each(statements.parameters->covariances(), link);
  for (std::uint32_t i = 0; i < links.size(); ++i) {
    for (const std::uint32_t other : statements.parameters->elements()[i].bounding_parameters())
      link({i, other});
  }

  std::map<std::uint32_t, std::size_t> numbers;
  std::vector<std::size_t> factors;
  for (const Observation& observation : statements.likelihood) {
    const Indices own = graph::parameters_of(observation.nodes());
    factors.push_back(
        own.empty() ? 0 : numbers.try_emplace(root_of(own[0]), numbers.size()).first->second);
  }
  return factors;
}

std::set<std::uint32_t> in_nested_vectors(const ModelStatements& statements) {
  std::set<std::uint32_t> all;
  for (const Observation& statement : statements.prior) {
    if (const std::optional<NestedVector> nested = as_nested_vector(statement))
      all.insert(nested->parameters.begin(), nested->parameters.end());
  }
  return all;
}

PriorOutline outline_prior(const ModelStatements& statements, const Model& model) {
  return {log_mass_of(statements, model), find_hierarchy(statements, model),
          posterior_forms(statements, model)};
}

}  // namespace thetahat::model
