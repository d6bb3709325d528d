#include "modelling/graph/sums/totals.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"

namespace thetahat::graph {
namespace {

constexpr int deepest = 60;
constexpr std::size_t most_terms = 24;

bool is_data_vector(Node node) { return node->is_vector() && !node->has_parameters(); }
bool is_core(Node node) { return node->is_vector() && node->has_parameters(); }

/// Adds the `added` parts of terms that agree in their core and in the `kept` part.
template <class Term>
void merge(std::vector<Term>& terms, Node Term::*kept, Node Term::*added) {
  std::vector<Term> merged;
  for (const Term& term : terms) {
    const auto twin = std::ranges::find_if(merged, [&](const Term& other) {
      return other.core == term.core && other.*kept == term.*kept;
    });
    if (twin == merged.end()) {
      merged.push_back(term);
    } else {
      (*twin).*added = (*twin).*added + term.*added;
    }
  }
  terms = std::move(merged);
}

}  // namespace

Node Totals::sum(Node summand, Node weights, Extent extent) {
  if (extent == scalar) return summand;
  Graph& graph = *summand->graph;
  if (!rearrange_) return reduce(Kind::sum, scaled(summand, weights, extent).vector);

  Terms terms = expand(summand, 0);
  // The two sides of an `if` often share a core, which is then summed once.
  merge(terms, &Term::scale, &Term::weight);
  Nodes totals;
  for (const auto& [scale, weight, core] : terms) {
    const Node rows = weigh(weights ? weigh(weights, weight) : weight, core);
    const Node total = rows->is_vector() ? reduce(Kind::sum, rows) : rows * graph.length(extent);
    totals.push_back(absorb(scale, total));
  }
  return add_all(totals);
}

Totals::Scaled Totals::scaled(Node summand, Node weights, Extent extent) {
  const Node one = summand->graph->constant(1);
  const auto [scale, weight, core] = rearrange_ ? single(summand, 0) : Term{one, one, summand};
  return {scale, broadcast(weigh(weights ? weigh(weights, weight) : weight, core), extent)};
}

Totals::Terms Totals::expand(Node node, int depth) {
  if (const auto found = known_.find(node->id); found != known_.end()) return found->second;
  const Node one = node->graph->constant(1);
  if (!node->is_vector()) return {{node, one, one}};
  if (is_data_vector(node)) return {{one, node, one}};
  Terms terms = depth < deepest ? expand_operation(node, depth + 1) : Terms();
  merge(terms, &Term::weight, &Term::scale);
  if (terms.empty() || terms.size() > most_terms) terms = {{one, one, node}};
  return known_[node->id] = terms;
}

/// No terms means that the node stays whole.
Totals::Terms Totals::expand_operation(Node node, int depth) {
  if (node->kind == Kind::refined || node->kind == Kind::log_inv_logit)
    return expand(node->inputs[1], depth);
  if (node->kind != Kind::elementwise) return {};
  const Node a = node->inputs[0];
  const Node b = node->inputs.back();
  if (node->is(Operation::copy)) return expand(a, depth);
  if (node->is(Operation::negate)) return expand_product(node->graph->constant(-1), a, depth);
  if (node->is(Operation::select)) return expand_choice(node, depth);
  if (node->is(Operation::add) || node->is(Operation::subtract)) {
    // x - mean is exact where sum(x) - n*mean would cancel.
    if (is_data_vector(a) || is_data_vector(b)) return {};
    Terms terms = expand(a, depth);
    for (Term term : expand(b, depth)) {
      if (node->is(Operation::subtract)) term.scale = -term.scale;
      terms.push_back(term);
    }
    return terms;
  }
  if (node->is(Operation::divide) && !is_core(b)) return expand_product(a, 1 / b, depth);
  // A weight can mask a core, but a core that masks must stay beside the factor that it masks.
  const bool is_product = node->is(Operation::multiply) ||
                          (node->is(Operation::weigh) && !is_core(a)) ||
                          (node->is(Operation::absorb) && !is_core(a) && !is_core(b));
  return is_product ? expand_product(a, b, depth) : Terms();
}

/// A factor that is a number or data is multiplied into each term. Products of sums stay whole,
/// since (x - mean)^2 written out would cancel.
Totals::Terms Totals::expand_product(Node a, Node b, int depth) {
  if (is_core(a)) std::swap(a, b);
  const Term factor = single(a, depth);
  Terms terms = is_core(a) ? Terms{single(b, depth)} : expand(b, depth);
  for (auto& [scale, weight, core] : terms) {
    scale = absorb(factor.scale, scale);
    weight = absorb(factor.weight, weight);
    core = factor.core * core;
  }
  return terms;
}

Totals::Terms Totals::expand_choice(Node node, int depth) {
  const Node condition = node->inputs[0];
  if (is_core(condition)) return {};
  Terms terms;
  for (const bool taken : {true, false}) {
    const Node branch = node->inputs[taken ? 1 : 2];
    if (branch->is_constant(0)) continue;
    const Node mask = taken ? negation(negation(condition)) : negation(condition);
    const Terms masked = expand_product(mask, branch, depth);
    terms.insert(terms.end(), masked.begin(), masked.end());
  }
  return terms;
}

Totals::Term Totals::single(Node node, int depth) {
  const Terms terms = expand(node, depth);
  const Node one = node->graph->constant(1);
  return terms.size() == 1 ? terms[0] : Term{one, one, node};
}

}  // namespace thetahat::graph
