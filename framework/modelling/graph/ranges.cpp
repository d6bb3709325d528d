#include "modelling/graph/ranges.hpp"

#include <algorithm>

namespace thetahat::graph {
namespace {

constexpr Bounds nothing{infinity, -infinity};
constexpr Bounds not_negative{0, infinity};
constexpr Bounds unit{0, 1};

Bounds hull(Bounds a, Bounds b) { return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)}; }

}  // namespace

Bounds Ranges::of(Node node) {
  if (!known_.contains(node->id)) {
    for (const Node part : reachable({&node, 1})) {
      if (!known_.contains(part->id)) known_.emplace(part->id, from_inputs(part));
    }
  }
  return known_.at(node->id);
}

Bounds Ranges::from_inputs(Node node) const {
  if (node->is_logical && !node->is_constant()) return unit;
  Bounds bounds = nothing;
  switch (node->kind) {
    case Kind::constant: return {node->number, node->number};
    case Kind::row_count:
    case Kind::counter: return not_negative;
    case Kind::inv_logit: return unit;
    case Kind::parameter: return of_parameter(node->index);
    case Kind::gather:
      for (const std::uint32_t index : node->table) bounds = hull(bounds, of_parameter(index));
      return bounds;
    case Kind::lookup:
      for (const Node option : NodeSpan(node->inputs).subspan(1)) {
        bounds = hull(bounds, known_.at(option->id));
      }
      return bounds;
    case Kind::sum: return known_.at(node->inputs[0]->id).lower >= 0 ? not_negative : Bounds();
    case Kind::mean:
    case Kind::least:
    case Kind::greatest:
    case Kind::ranked: return known_.at(node->inputs[0]->id);
    case Kind::refined: return known_.at(node->inputs[1]->id);
    case Kind::elementwise: return of_operation(node);
    case Kind::drawn:
    case Kind::column:
    case Kind::uniform:
    case Kind::normal:
    case Kind::linear:
    case Kind::call:
    case Kind::across_rows:
    case Kind::partial:
    case Kind::log_inv_logit:
    case Kind::log_tail:
    case Kind::log1mexp: break;
  }
  return {};
}

Bounds Ranges::of_operation(Node node) const {
  const Bounds a = known_.at(node->inputs.front()->id);
  const Bounds b = known_.at(node->inputs.back()->id);
  switch (node->operation) {
    case Operation::copy: return a;
    case Operation::negate: return {-a.upper, -a.lower};
    case Operation::exp: return a.upper <= 0 ? unit : not_negative;
    case Operation::expm1: return {a.lower >= 0 ? 0.0 : -1.0, a.upper <= 0 ? 0 : infinity};
    case Operation::sqrt:
    case Operation::abs: return not_negative;
    case Operation::add: return {a.lower + b.lower, a.upper + b.upper};
    case Operation::subtract: return {a.lower - b.upper, a.upper - b.lower};
    case Operation::multiply:
    case Operation::weigh:
      if (a.within(unit) && b.within(unit)) return unit;
      if (node->inputs[0] == node->inputs[1]) return not_negative;
      [[fallthrough]];
    case Operation::divide: return a.lower >= 0 && b.lower >= 0 ? not_negative : Bounds();
    case Operation::power: return a.lower >= 0 ? not_negative : Bounds();
    case Operation::min: return {std::min(a.lower, b.lower), std::min(a.upper, b.upper)};
    case Operation::max: return {std::max(a.lower, b.lower), std::max(a.upper, b.upper)};
    case Operation::select: return hull(known_.at(node->inputs[1]->id), b);
    case Operation::logical_not:
    case Operation::equal:
    case Operation::less:
    case Operation::less_equal:
    case Operation::logical_and:
    case Operation::logical_or: return unit;
    case Operation::log:
    case Operation::log1p:
    case Operation::log1pmx:
    case Operation::log10:
    case Operation::sin:
    case Operation::cos:
    case Operation::tan:
    case Operation::atan:
    case Operation::tanh:
    case Operation::floor:
    case Operation::ceil:
    case Operation::round:
    case Operation::lgamma:
    case Operation::digamma:
    case Operation::trigamma:
    case Operation::tetragamma:
    case Operation::absorb: break;
  }
  return {};
}

}  // namespace thetahat::graph
