#include "modelling/model/centring.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "modelling/graph/algebra.hpp"
#include "modelling/model/linear_predictors.hpp"

namespace thetahat::model {
namespace {

constexpr int highest_degree = 8;
/// A sum that shares its parts can take exponentially long to write out.
constexpr std::size_t most_parts = 20'000;

/// The ids of the columns in a product, in order, each as often as its power.
using Monomial = std::vector<std::uint32_t>;

/// coefficient * scale * the product of the columns.
struct Term {
  Node coefficient;  ///< a parameter, or one picked by a column
  Node scale;        ///< a single number
  Monomial columns;
};

struct Polynomial {
  std::vector<Term> terms;
  Nodes rest;  ///< what else the sum has
};

/// Multiplies `term` by `factor`, which is free of parameters.
void absorb_factor(Term& term, Node factor, int depth = 0) {
  const auto power = [&] {
    return factor->inputs[1]->is_constant() ? factor->inputs[1]->number : 0;
  };
  const bool may_split = depth < highest_degree && term.columns.size() < highest_degree;
  if (!factor->is_vector()) {
    term.scale = term.scale * factor;
  } else if (may_split && factor->is(numerics::Operation::multiply)) {
    for (const Node input : factor->inputs) absorb_factor(term, input, depth + 1);
  } else if (may_split && factor->is(numerics::Operation::negate)) {
    term.scale = -term.scale;
    absorb_factor(term, factor->inputs[0], depth + 1);
  } else if (may_split && factor->is(numerics::Operation::power) &&
             power() == std::floor(power()) && power() >= 2 && power() <= highest_degree) {
    for (int k = 0; k < power(); ++k) absorb_factor(term, factor->inputs[0], depth + 1);
  } else {
    term.columns.insert(std::ranges::upper_bound(term.columns, factor->id), factor->id);
  }
}

std::optional<Polynomial> as_polynomial(Node sum) {
  Graph& graph = *sum->graph;
  Polynomial polynomial;
  std::vector<std::pair<Node, Node>> parts{{sum, graph.constant(1)}};
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (parts.size() > most_parts) return std::nullopt;
    const auto [node, factor] = parts[k];
    if (node->kind == graph::Kind::parameter || node->kind == graph::Kind::gather) {
      absorb_factor(polynomial.terms.emplace_back(Term{node, graph.constant(1)}), factor);
    } else if (node->kind == graph::Kind::linear) {
      for (std::size_t j = 0; j < node->table.size(); ++j) {
        parts.emplace_back(graph.parameter(node->table[j]), factor * node->inputs[j]);
      }
    } else if (const auto inputs = linear_inputs(node); !inputs.empty()) {
      for (const auto& [input, own] : inputs) parts.emplace_back(input, factor * own);
    } else {
      polynomial.rest.push_back(factor * node);
    }
  }
  return polynomial;
}

std::vector<std::uint32_t> elements_of(Node coefficient) {
  return coefficient->kind == graph::Kind::gather ? coefficient->table
                                                  : std::vector{coefficient->index};
}

/// Moves the origin of one column after another in a polynomial.
class Mover {
 public:
  /// The coefficients in `fixed` may not change their meaning.
  Mover(const Polynomial& polynomial, std::set<std::uint32_t> fixed) : fixed_(std::move(fixed)) {
    std::set<std::uint32_t> seen;
    for (const Term& term : polynomial.terms) {
      by_columns_.emplace(term.columns, &term);
      for (const std::uint32_t index : elements_of(term.coefficient)) {
        if (!seen.insert(index).second) fixed_.insert(index);
      }
      for (const std::uint32_t id : term.columns) with_column_[id].insert(&term);
    }
  }

  std::vector<std::uint32_t> columns() const {
    std::vector<std::uint32_t> ids;
    ids.reserve(with_column_.size());
    for (const auto& entry : with_column_) ids.push_back(entry.first);
    return ids;
  }

  /// By the binomial theorem, x^k = the sum over i of choose(k, i) centre^i (x - centre)^(k - i).
  /// Nothing if the polynomial lacks one of those terms.
  Centring::Shift shift(std::uint32_t column, Node centre) const {
    Centring::Shift gains;
    for (const Term* term : with_column_.at(column)) {
      Monomial lower = term->columns;
      const auto power = static_cast<double>(std::ranges::count(lower, column));
      Node factor = term->scale;
      for (int i = 1; i <= power; ++i) {
        lower.erase(std::ranges::find(lower, column));
        factor = factor * centre * ((power - i + 1) / i);
        if (!pass_on(*term, lower, factor, gains)) return {};
      }
    }
    return gains;
  }

  /// The shift that centres a term's whole product, for a term whose columns cannot all be moved.
  Centring::Shift shift_whole(const Term& term, Node centre) const {
    Centring::Shift gains;
    return pass_on(term, {}, centre, gains) ? gains : Centring::Shift();
  }

 private:
  /// Adds `factor` times the giver's coefficient to that of a term with these columns, if any.
  bool pass_on(const Term& giver, const Monomial& columns, Node factor,
               Centring::Shift& gains) const {
    const Term* const taker = taker_of(giver, columns);
    if (taker == nullptr) return false;
    const auto sources = elements_of(giver.coefficient);
    const auto targets = elements_of(taker->coefficient);
    for (std::size_t k = 0; k < targets.size(); ++k) {
      gains.push_back({targets[k], sources[k % sources.size()], factor / taker->scale});
    }
    return true;
  }

  /// A term with these columns whose coefficient can take up a multiple of that of `giver`.
  const Term* taker_of(const Term& giver, const Monomial& columns) const {
    const Node given = giver.coefficient;
    for (auto [next, end] = by_columns_.equal_range(columns); next != end; ++next) {
      const Term& term = *next->second;
      const Node own = term.coefficient;
      const bool is_as_fine =
          given->kind == graph::Kind::parameter ||
          (own->inputs == given->inputs && own->table.size() == given->table.size());
      const auto is_fixed = [&](std::uint32_t index) { return fixed_.contains(index); };
      if (is_as_fine && term.scale->is_constant() && !term.scale->is_constant(0) &&
          std::ranges::none_of(elements_of(own), is_fixed)) {
        return &term;
      }
    }
    return nullptr;
  }

  std::set<std::uint32_t> fixed_;
  std::multimap<Monomial, const Term*> by_columns_;
  std::map<std::uint32_t, std::set<const Term*>> with_column_;
};

/// The shifts that lead to the working parameters, and those that undo each.
struct Moves {
  std::vector<Centring::Shift> there, back;

  template <class ShiftBy>
  Node add(Node column, const graph::Rows& rows, ShiftBy shift_by) {
    const Node average = rows.average(column);
    const Node centre = select(is_finite(average), average, 0);
    Centring::Shift shift = shift_by(centre);
    if (shift.empty()) return column;
    there.push_back(std::move(shift));
    back.push_back(shift_by(-centre));
    return column - centre;
  }
};

/// The sum of the terms, with their columns centred as far as they can be.
Node centred(Graph& graph, const std::vector<Term>& terms, const Mover& mover,
             const graph::Rows& rows, Moves& moves) {
  std::map<std::uint32_t, Node> columns;
  for (const std::uint32_t id : mover.columns()) {
    columns[id] =
        moves.add(graph.node(id), rows, [&](Node centre) { return mover.shift(id, centre); });
  }
  Nodes picked, plain;
  for (const Term& term : terms) {
    Node factor = term.scale;
    for (const std::uint32_t id : term.columns) factor = factor * columns.at(id);
    if (std::ranges::any_of(term.columns, [&](auto id) { return columns.at(id)->id == id; })) {
      factor =
          moves.add(factor, rows, [&](Node centre) { return mover.shift_whole(term, centre); });
    }
    (term.coefficient->kind == graph::Kind::gather ? picked : plain)
        .push_back(term.coefficient * factor);
  }
  if (!plain.empty()) picked.push_back(with_linear_nodes(Nodes{add_all(plain)})[0]);
  return add_all(picked);
}

/// The outermost linear nodes and sums with parameters, in the order that they were written.
Nodes sums_in(NodeSpan roots) {
  const Nodes nodes = graph::reachable(roots);
  std::set<Node, graph::ById> outermost(roots.begin(), roots.end());
  const auto is_sum = [](Node node) {
    return node->kind == graph::Kind::linear ||
           (node->is_vector() && linear_inputs(node).size() == 2);
  };
  for (const Node node : nodes) {
    if (!is_sum(node)) outermost.insert(node->inputs.begin(), node->inputs.end());
  }
  Nodes sums;
  for (const Node node : nodes) {
    if (is_sum(node) && outermost.contains(node) && node->extent != graph::all_rows)
      sums.push_back(node);
  }
  return sums;
}

/// Gains are added up only when they are needed, so that a thousand slopes make one balanced sum.
template <class Iterator>
Nodes shifted(Nodes values, Iterator shift, Iterator end) {
  std::vector<Nodes> gains(values.size());
  const auto settled = [&](std::size_t i) {
    if (!gains[i].empty()) values[i] = values[i] + add_all(std::exchange(gains[i], {}));
    return values[i];
  };
  for (; shift != end; ++shift) {
    Nodes amounts;
    for (const auto& gain : *shift) amounts.push_back(settled(gain.source) * gain.factor);
    for (std::size_t k = 0; k < amounts.size(); ++k)
      gains[(*shift)[k].target].push_back(amounts[k]);
  }
  for (std::size_t i = 0; i < values.size(); ++i) settled(i);
  return values;
}

}  // namespace

Centring::Centring(NodeSpan roots, const std::vector<compiler::Parameter>& parameters,
                   const graph::Rows& rows, std::set<std::uint32_t> fixed) {
  std::set<std::uint32_t> changed;
  for (std::uint32_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].bounds.is_whole_line()) fixed.insert(i);
  }
  Moves moves;
  std::vector<std::pair<Node, Nodes>> rewritten;  // each sum: its centred terms, then the rest
  for (const Node sum : sums_in(roots)) {
    const std::optional<Polynomial> polynomial = as_polynomial(sum);
    if (!polynomial || polynomial->terms.size() < 2) continue;
    Nodes coefficients;
    for (const Term& term : polynomial->terms) coefficients.push_back(term.coefficient);
    const std::vector<std::uint32_t> own = graph::parameters_of(coefficients);
    // A dependent bound is in the user's parameters, and a tie leaves an intercept without an
    // error.
    const auto is_taken = [&](auto i) { return changed.contains(i) || parameters[i].is_linked(); };
    if (std::ranges::any_of(own, is_taken)) continue;

    const std::size_t before = moves.there.size();
    Nodes parts{centred(*sum->graph, polynomial->terms, Mover(*polynomial, fixed), rows, moves)};
    if (moves.there.size() == before) continue;
    for (const Shift& shift : std::span(moves.there).subspan(before)) {
      for (const Gain& gain : shift) changed.insert(gain.target);
    }
    fixed.insert(own.begin(), own.end());
    parts.insert(parts.end(), polynomial->rest.begin(), polynomial->rest.end());
    rewritten.emplace_back(sum, std::move(parts));
  }
  if (rewritten.empty()) return;

  Graph& graph = *roots[0]->graph;
  Nodes users;
  for (std::uint32_t i = 0; i < parameters.size(); ++i) users.push_back(graph.parameter(i));
  users = shifted(std::move(users), moves.back.rbegin(), moves.back.rend());
  for (const std::uint32_t i : changed) replacements_[graph.parameter(i)] = users[i];
  for (auto& [sum, parts] : rewritten) {
    std::ranges::copy(to_working(NodeSpan(parts).subspan(1)), parts.begin() + 1);
    replacements_[sum] = add_all(parts);
  }
  shifts_ = std::move(moves.there);
}

void Centring::add(const Shift& there, const Shift& back) {
  shifts_.push_back(there);
  for (const auto& [target, source, factor] : back) {
    Graph& graph = *factor->graph;
    const Node parameter = graph.parameter(target);
    Node& users = replacements_.try_emplace(parameter, parameter).first->second;
    users = users + graph.parameter(source) * factor;
  }
}

Nodes Centring::to_working(NodeSpan nodes) const {
  if (replacements_.empty()) return {nodes.begin(), nodes.end()};
  return graph::substitute(nodes, [this](Node node) {
    const auto found = replacements_.find(node);
    return found == replacements_.end() ? Node() : found->second;
  });
}

Nodes Centring::working_values(Nodes values) const {
  return shifted(std::move(values), shifts_.begin(), shifts_.end());
}

}  // namespace thetahat::model
