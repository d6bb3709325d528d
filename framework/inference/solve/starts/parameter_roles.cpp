#include "inference/solve/starts/parameter_roles.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "modelling/graph/algebra.hpp"
#include "modelling/model/node_kinds.hpp"
#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::solve {
namespace {

using numerics::Operation;

/// An expression that shares its parts has exponentially many ways up from a parameter.
constexpr int most_role_steps = 400;

/// Follows each way up from a leaf to a nonlinear function, and keeps the innermost of those.
class RoleFinder {
 public:
  explicit RoleFinder(NodeSpan roots) {
    for (const Node part : model::parametric_parts(roots)) {
      if (model::is_parameter(part)) leaves_.push_back(part);
      for (const Node input : model::parametric_inputs(part)) {
        Nodes& uses = uses_[input];
        if (uses.empty() || uses.back() != part) uses.push_back(part);
      }
    }
  }

  const Nodes& leaves() const { return leaves_; }

  std::optional<Role> role_of(Node leaf) {
    found_.clear();
    in_product_.clear();
    steps_left_ = most_role_steps;
    follow(ParameterFunction(leaf));
    const std::vector<Role>& roles = found_.empty() ? in_product_ : found_;
    if (roles.empty()) return std::nullopt;
    return *std::ranges::min_element(roles, {}, [](const Role& role) { return role.site->id; });
  }

 private:
  using Kind = Role::Kind;

  void follow(const ParameterFunction& function) {
    Graph& graph = *function.node()->graph;
    for (const Node use : uses_[function.node()]) {
      ParameterFunction longer = function;
      if (--steps_left_ < 0) return;
      if (longer.extend(use)) {
        follow(longer);
      } else if (!is_same_within_levels(use)) {
        enter({Kind::rate, function, graph.constant(1), graph.constant(0)}, function.node(), use);
      }
    }
  }

  /// `role` describes `inner`, which is an input of `outer`.
  void enter(Role role, Node inner, Node outer) {
    if (--steps_left_ < 0 || is_reduction(outer->kind)) return;
    role.site = outer;
    if (!pass_linear(role, inner, outer) && !pass_power(role, inner, outer))
      return found_.push_back(at_site(role, inner, outer));
    for (const Node use : uses_[outer]) enter(role, outer, use);
  }

  /// Whether `outer` is linear in `inner`. If so, the role now describes `outer`.
  bool pass_linear(Role& role, Node inner, Node outer) {
    const bool is_first = outer->inputs.front() == inner;
    const Node other = is_first ? outer->inputs.back() : outer->inputs.front();
    const auto scale = [&](Node by) {
      // A sum inside a product is linear, but the product's other factor may be the one solved for.
      if (by->has_parameters() && !role.rest->is_constant(0))
        in_product_.push_back(with_kind(role, Kind::shift, Kind::ratio));
      role.factor = role.factor * by;
      role.rest = weigh(role.rest, by);
      return true;
    };
    if (model::is_sum(outer)) {
      if (outer->is(Operation::subtract) && !is_first) scale(inner->graph->constant(-1));
      role.rest =
          outer->is(Operation::subtract) && is_first ? role.rest - other : role.rest + other;
      return true;
    }
    if (outer->is(Operation::negate)) return scale(inner->graph->constant(-1));
    if ((outer->is(Operation::multiply) || outer->is(Operation::weigh)) && other != inner)
      return scale(other);
    if (outer->is(Operation::divide) && is_first) return scale(1 / other);
    const bool chooses = outer->is(Operation::select) || outer->kind == graph::Kind::lookup;
    return outer->is(Operation::copy) || outer->kind == graph::Kind::refined ||
           (chooses && !is_first);
  }

  /// As `pass_linear`, where `outer` is a power or the logarithm of a product.
  static bool pass_power(Role& role, Node inner, Node outer) {
    const bool is_product = role.rest->is_constant(0);
    const bool is_square = outer->is(Operation::multiply);
    // A square has no scale of its own, so a factor inside takes that of the function around it.
    if ((is_square || outer->is(Operation::abs)) &&
        (is_product || !is_same_within_levels(role.factor))) {
      role.factor = is_square ? role.factor * role.factor : abs(role.factor);
      role.power *= is_square ? 2 : 1;
      role.rest = inner->graph->constant(0);
      return true;
    }
    if (!is_product) return false;
    if (outer->is(Operation::divide)) {
      role.factor = outer->inputs[0] / role.factor;
      role.power = -role.power;
    } else if (outer->is(Operation::sqrt) ||
               (outer->is(Operation::power) && outer->inputs[1]->is_constant())) {
      const double exponent = outer->is(Operation::sqrt) ? 0.5 : outer->inputs[1]->number;
      role.factor = apply(Operation::power, role.factor, exponent);
      role.power *= exponent;
    } else if (outer->is(Operation::log)) {
      role.function.take_logarithm();
      role.rest = log(role.factor);
      role.factor = inner->graph->constant(std::exchange(role.power, 1));
    } else {
      return false;
    }
    return true;
  }

  static Role with_kind(Role role, Kind if_added, Kind if_multiplying) {
    role.kind = is_same_within_levels(role.factor) ? if_added : if_multiplying;
    return role;
  }

  static Role at_site(Role role, Node inner, Node outer) {
    const bool is_first = outer->inputs.front() == inner;
    const Node other = is_first ? outer->inputs.back() : outer->inputs.front();
    if (outer->is(Operation::sin) || outer->is(Operation::cos) || outer->is(Operation::tan))
      return with_kind(role, Kind::phase, Kind::frequency);
    if (outer->is(Operation::min) || outer->is(Operation::max) || outer->is_logical) {
      role.rest = role.rest - other;
      return with_kind(role, Kind::location, Kind::ratio);
    }
    if (outer->is(Operation::power) && !is_first) {
      role.factor = role.factor * log(other);
      role.rest = weigh(role.rest, log(other));
      return with_kind(role, Kind::location, Kind::rate);
    }
    if (outer->is(Operation::log1p)) role.rest = role.rest + 1;
    const bool is_relative = outer->is(Operation::divide) || outer->is(Operation::power) ||
                             outer->is(Operation::sqrt) || outer->is(Operation::log) ||
                             outer->is(Operation::log1p) || outer->is(Operation::log10);
    return is_relative ? with_kind(role, Kind::shift, Kind::ratio)
                       : with_kind(role, Kind::location, Kind::rate);
  }

  Nodes leaves_;
  std::map<Node, Nodes, graph::ById> uses_;
  std::vector<Role> found_, in_product_;
  int steps_left_ = 0;
};

/// How many nonlinear functions of parameters are nested in a role's own, and in which order the
/// model has its parameter.
std::tuple<std::size_t, bool, std::uint32_t> place_of(const Role& role,
                                                      const std::vector<Role>& all) {
  const Nodes parts = model::parametric_parts({&role.site, 1});
  const auto is_inside = [&](const Role& other) {
    return other.site != role.site && std::ranges::count(parts, other.site) > 0;
  };
  const Node leaf = role.function.leaf();
  return {std::ranges::count_if(all, is_inside), role.is_added(),
          graph::parameters_of({&leaf, 1})[0]};
}

}  // namespace

std::vector<Role> find_roles(NodeSpan roots, const std::vector<std::uint32_t>& linear) {
  RoleFinder finder(roots);
  std::vector<Role> roles;
  for (const Node leaf : finder.leaves()) {
    if (std::ranges::count(linear, graph::parameters_of({&leaf, 1})[0]) > 0) continue;
    if (const std::optional<Role> role = finder.role_of(leaf)) roles.push_back(*role);
  }
  std::multimap<std::tuple<std::size_t, bool, std::uint32_t>, Role> in_order;
  for (const Role& role : roles) in_order.emplace(place_of(role, roles), role);
  roles.clear();
  for (const auto& entry : in_order) roles.push_back(entry.second);
  return roles;
}

}  // namespace thetahat::solve
