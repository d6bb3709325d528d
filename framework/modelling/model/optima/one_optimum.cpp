#include "modelling/model/optima/one_optimum.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "modelling/graph/algebra.hpp"
#include "modelling/model/node_kinds.hpp"
#include "modelling/model/optima/curvature.hpp"

namespace thetahat::model {
namespace {

using numerics::Operation;

/// A link for a probability is tried at so many points to each side of 0, this far apart. It must
/// come within `link_tail` of both 0 and 1 there.
constexpr int link_points = 12;
constexpr double link_spacing = 0.5, link_tail = 0.01;
/// A probability closer than this to 0 or 1 has too few digits to show its logarithm's curvature.
constexpr double link_digits = 1e-9;

/// Whether these values, at equal steps, are a distribution function with log-concave tails.
bool is_log_concave_cdf(std::vector<double> p) {
  if (p.front() > p.back()) std::ranges::reverse(p);
  if (!std::ranges::is_sorted(p) || !(p.front() < link_tail && p.back() > 1 - link_tail))
    return false;
  for (std::size_t k = 1; k + 1 < p.size(); ++k) {
    if (p[k - 1] < link_digits || p[k + 1] > 1 - link_digits) continue;
    if (!(p[k - 1] * p[k + 1] <= p[k] * p[k]) ||
        !((1 - p[k - 1]) * (1 - p[k + 1]) <= (1 - p[k]) * (1 - p[k])))
      return false;
  }
  return true;
}

/// The parameter, or the pick of parameters, of which `node` is a monotone function; or none.
Node lone_parameter(Node node, Curvatures& curvatures) {
  while (!is_parameter(node)) {
    const bool is_link = node->kind == graph::Kind::inv_logit;
    if (node->kind != graph::Kind::elementwise && !is_link) return {};
    const Node a = node->inputs.front();
    const Node b = is_link ? a : node->inputs.back();
    const Node inner = a->has_parameters() ? a : b;
    const bool is_unary = is_link || node->is(Operation::exp) || node->is(Operation::log) ||
                          node->is(Operation::sqrt) || node->is(Operation::negate) ||
                          node->is(Operation::copy);
    const bool has_known_operand = a->has_parameters() != b->has_parameters();
    const bool is_positive = curvatures.range_of(inner).lower >= 0;
    const bool is_monotone =
        is_unary || (node->is(Operation::multiply) && (a == b ? is_positive : has_known_operand)) ||
        (has_known_operand && is_sum(node) && !(inner == a ? b : a)->is_vector()) ||
        (has_known_operand && node->is(Operation::divide) && (inner == a || is_positive)) ||
        (has_known_operand && node->is(Operation::power) && is_positive);
    if (!is_monotone) return {};
    node = inner;
  }
  return node;
}

class Terms {
 public:
  explicit Terms(const Model& model)
      : curvatures_(bounds_of(model)),
        scales_(model.parameters.size(), TH_LINK_IDENTITY | TH_LINK_LOG),
        uses_(model.parameters.size()) {}

  /// Each of these is false if the term may have several optima.
  bool add_concave(Node term) {
    count_uses({&term, 1});
    allow({&term, 1}, TH_LINK_IDENTITY);
    return curvatures_.of(term).is_concave;
  }

  bool add(const Observation& observation) {
    const auto has_parameters = [](Node node) { return node->has_parameters(); };
    if (!observation.distribution->has_one_optimum(false) ||
        std::ranges::any_of(observation.outcomes(), has_parameters))
      return false;
    std::vector<Estimated> estimated;
    for (const distributions::Argument& argument : observation.distribution->arguments()) {
      for (const Node element : argument.elements) {
        if (has_parameters(element))
          estimated.push_back({element, lone_parameter(element, curvatures_), argument.links});
      }
    }
    const Nodes operands = observation.distribution->operands();
    count_uses(operands);
    if (estimated.size() == 1 && is_on_link(estimated[0])) return true;
    for (const std::uint32_t i : graph::parameters_of(operands)) unshared_.push_back(i);
    return is_sample(estimated) || is_regression(estimated);
  }

  bool agree() const {
    return std::ranges::count(scales_, 0) == 0 &&
           std::ranges::all_of(unshared_, [this](std::uint32_t i) { return uses_[i] == 1; });
  }

 private:
  /// An argument that has parameters.
  struct Estimated {
    Node value, lone_parameter;
    std::uint64_t links;
  };

  static std::vector<graph::Bounds> bounds_of(const Model& model) {
    std::vector<graph::Bounds> bounds;
    for (const compiler::Parameter& each : model.parameters) bounds.push_back(each.bounds);
    return bounds;
  }

  void count_uses(NodeSpan nodes) {
    for (const std::uint32_t i : graph::parameters_of(nodes)) ++uses_[i];
  }

  void allow(NodeSpan nodes, std::uint64_t scales) {
    for (const std::uint32_t i : graph::parameters_of(nodes)) scales_[i] &= scales;
  }

  /// Whether each argument has a parameter of its own; or one for each level, of one column.
  static bool is_sample(const std::vector<Estimated>& estimated) {
    std::set<Node, graph::ById> seen;
    return std::ranges::all_of(estimated, [&](const Estimated& each) {
      return each.lone_parameter && seen.insert(each.lone_parameter).second &&
             each.lone_parameter->inputs == estimated[0].lone_parameter->inputs;
    });
  }

  /// Whether one argument is linear on a link, and the others are single parameters.
  bool is_regression(std::vector<Estimated> estimated) {
    const auto predictor = std::ranges::find_if(estimated, [](const Estimated& each) {
      return !each.lone_parameter || each.lone_parameter->is_vector();
    });
    if (predictor == estimated.end() || !is_on_link(*predictor)) return false;
    const bool is_affine = curvatures_.of(predictor->value).is_affine();
    const std::vector<std::uint32_t> coefficients = graph::parameters_of({&predictor->value, 1});
    estimated.erase(predictor);
    // Under a log link another argument may be a factor, as the shape is in a gamma's rate.
    return is_sample(estimated) && std::ranges::none_of(estimated, [&](const Estimated& each) {
             const Node own = each.lone_parameter;
             return own->is_vector() || (std::ranges::count(coefficients, own->index) > 0 &&
                                         (is_affine || scales_[own->index] != TH_LINK_LOG));
           });
  }

  bool is_on_link(const Estimated& argument) {
    const Node value = argument.value;
    if (is_parameter(value)) {
      if (argument.links != 0) allow({&value, 1}, argument.links);
      return argument.links != 0;
    }
    if (((argument.links & TH_LINK_IDENTITY) != 0 && curvatures_.of(value).is_affine()) ||
        ((argument.links & TH_LINK_QUANTILE) != 0 && is_cdf_of_affine(value))) {
      allow({&value, 1}, TH_LINK_IDENTITY);
      return true;
    }
    Nodes exponents, factors;
    if ((argument.links & TH_LINK_LOG) == 0 || !is_log_affine(value, exponents, factors))
      return false;
    allow(exponents, TH_LINK_IDENTITY);
    allow(factors, TH_LINK_LOG);
    return true;
  }

  /// Whether `node` is a product of powers of data, of `factors` that are positive parameters, and
  /// of exponentials of affine `exponents`.
  bool is_log_affine(Node node, Nodes& exponents, Nodes& factors) {
    if (!node->has_parameters()) return true;
    if (is_parameter(node)) {
      factors.push_back(node);
      return curvatures_.range_of(node).lower >= 0;
    }
    if (node->is(Operation::exp)) {
      exponents.push_back(node->inputs[0]);
      return curvatures_.of(node->inputs[0]).is_affine();
    }
    const bool is_product = node->is(Operation::multiply) || node->is(Operation::divide) ||
                            node->is(Operation::sqrt) || node->is(Operation::copy) ||
                            (node->is(Operation::power) && !node->inputs[1]->has_parameters());
    const Node a = is_product ? node->inputs.front() : Node();
    return is_product && is_log_affine(a, exponents, factors) &&
           (a == node->inputs.back() || is_log_affine(node->inputs.back(), exponents, factors));
  }

  /// A link can be written in many ways, so it is judged by its values.
  bool is_cdf_of_affine(Node p) {
    if (p->kind == graph::Kind::inv_logit) return curvatures_.of(p->inputs[0]).is_affine();
    Nodes parts = graph::reachable({&p, 1});
    std::ranges::reverse(parts);
    for (const Node predictor : parts) {
      if (!predictor->has_parameters() || !curvatures_.of(predictor).is_affine()) continue;
      const auto at = [&](int point) {
        const Node value = p->graph->constant(point * link_spacing);
        return graph::substitute({&p, 1},
                                 [&](Node x) { return x == predictor ? value : Node(); })[0];
      };
      if (!at(0)->is_constant()) continue;
      std::vector<double> values;
      for (int point = -link_points; point <= link_points; ++point)
        values.push_back(at(point)->number);
      return is_log_concave_cdf(std::move(values));
    }
    return false;
  }

  Curvatures curvatures_;
  std::vector<std::uint64_t> scales_;  ///< for each parameter, the TH_LINKs that all terms allow
  std::vector<int> uses_;              ///< how many terms have each parameter
  std::vector<std::uint32_t> unshared_;
};

}  // namespace

bool has_one_optimum(const Model& model) {
  if (!model.closed_form.empty() && model.prior.empty()) return true;
  // An order leaves a convex set of parameters, on any link. Other dependent bounds need not.
  for (const compiler::Parameter& parameter : model.parameters) {
    for (const Node end : {parameter.dependent_lower, parameter.dependent_upper}) {
      if (end && !is_parameter(end)) return false;
    }
  }
  Terms terms(model);
  for (const auto& option : model.expression_options) {
    if (!terms.add_concave(option.second) || !terms.add_concave(-option.second)) return false;
  }
  if (model.loss) {
    return terms.add_concave(-model.loss) &&
           (!model.penalty || terms.add_concave(-model.penalty)) && terms.agree();
  }
  return std::ranges::all_of(model.observations,
                             [&](const Observation& each) { return terms.add(each); }) &&
         std::ranges::all_of(
             model.prior,
             [&](const graph::Summation& each) { return terms.add_concave(each.summand); }) &&
         terms.agree();
}

}  // namespace thetahat::model
