#include "modelling/model/effects/new_levels.hpp"

#include <array>

#include "modelling/distributions/family.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/linear_predictors.hpp"

namespace thetahat::model {
namespace {

/// Beyond this a standard normal's distribution function rounds to 1.
constexpr double farthest_score = 8;

/// The mean plus Cholesky's factor times the normals. The covariance may be singular.
Nodes from_standard_normals(const distributions::Distribution& family, std::size_t first,
                            const loader::Registry& registry) {
  using distributions::triangle_place;
  Graph& graph = family.graph();
  if (family.outcome_form() != TH_FORM_NORMAL)
    return {at_normal_score(family, graph.parameter(first), registry)};
  Nodes values = family.mean(), root = family.variance();
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      Node& entry = root[triangle_place(i, j)];
      for (std::size_t k = 0; k < j; ++k)
        entry = entry - root[triangle_place(i, k)] * root[triangle_place(j, k)];
      const Node pivot = root[triangle_place(j, j)];
      entry = i == j ? sqrt(larger(entry, 0)) : select(less(0, pivot), entry / pivot, 0);
      values[i] = values[i] + entry * graph.parameter(first + j);
    }
  }
  return values;
}

}  // namespace

Node at_normal_score(const distributions::Distribution& family, Node score,
                     const loader::Registry& registry) {
  Graph& graph = family.graph();
  const auto normal =
      distributions::make_family(graph, *registry.distributions().at("normal").descriptor,
                                 {{graph.constant(0)}, {graph.constant(1)}});
  const Node bounded = larger(smaller(score, farthest_score), -farthest_score);
  return checked(family, quantile(family, exp(normal->log_cdf(bounded))));
}

EffectsInNewRows::EffectsInNewRows(const ModelStatements& statements, std::size_t first_normal,
                                   std::size_t first_slot) {
  Graph& graph = statements.compiler.graph();
  const auto add = [&](const distributions::Distribution& written, auto complete) {
    std::array<Nodes, 2> values;
    for (const bool is_new : {false, true}) {
      Nodes operands = written.operands();
      for (Node& operand : operands) operand = replaced(operand, is_new);
      values[is_new ? 1 : 0] =
          from_standard_normals(*written.with_operands(graph, operands), first_normal + count_,
                                statements.compiler.registry());
    }
    for (std::size_t k = 0; k < values[0].size(); ++k, ++count_)
      complete(k, effects_.emplace_back(Effect{{}, values[0][k], values[1][k]}));
  };
  for (const EffectTerm& term : statements.effects) {
    add(*term.distribution, [&](std::size_t k, Effect& effect) {
      effect.estimate = graph.column(first_slot + count_);
      effect.is_seen = is_finite(effect.estimate);
      places_[term.columns[k]] = count_;
    });
  }
  for (const SampledEffects& term : statements.sampled_effects) {
    add(*term.distribution, [&](std::size_t k, Effect& effect) {
      effect.is_seen = term.is_seen;
      for (const Node parameter : term.parameters[k]) places_[parameter] = count_;
    });
  }
}

const EffectsInNewRows::Effect* EffectsInNewRows::effect_in(Node node) const {
  if (node->kind == graph::Kind::parameter) return nullptr;
  const auto found = places_.find(
      node->kind == graph::Kind::gather ? node->graph->parameter(node->table[0]) : node);
  return found == places_.end() ? nullptr : &effects_[found->second];
}

Node EffectsInNewRows::replaced(Node node, bool is_new) const {
  if (effects_.empty()) return node;
  return graph::substitute(without_linear_nodes({&node, 1}), [&](Node part) {
    if (is_reduction(part->kind)) return part;
    const Effect* const effect = effect_in(part);
    if (effect == nullptr) return Node();
    if (is_new) return effect->of_new_levels_only;
    if (effect->estimate) return select(effect->is_seen, effect->estimate, effect->of_new_level);
    Nodes levels;
    levels.reserve(part->table.size());
    for (const std::uint32_t i : part->table) levels.push_back(part->graph->parameter(i));
    return select(effect->is_seen, pick(levels, select(effect->is_seen, part->inputs[0], 0)),
                  effect->of_new_level);
  })[0];
}

}  // namespace thetahat::model
