#include "inference/solve/starts/working_response.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"
#include "modelling/model/node_kinds.hpp"
#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::solve {
namespace {

using numerics::Operation;

constexpr int most_inversion_steps = 50;
constexpr double inversion_backoff = 0.25;
constexpr double inverted = 1e-6;  ///< the miss that will do, as a part of the outcome
/// A count on an end of its support moves this far inside, where a link is finite.
constexpr double count_inset = 0.25;

/// What is left of an argument without its link: the monotone functions around it, and the factors
/// that are data or the family's other arguments.
Node without_link(Node node, const model::Model& model) {
  const auto is_given = [&](Node operand) {
    return std::ranges::all_of(graph::parameters_of({&operand, 1}),
                               [&](std::uint32_t i) { return model.parameters[i].is_argument; });
  };
  while (true) {
    if (node->kind == graph::Kind::inv_logit || node->is(Operation::exp) ||
        node->is(Operation::log) || node->is(Operation::sqrt) || node->is(Operation::negate)) {
      node = node->inputs[0];
    } else if ((node->is(Operation::multiply) || node->is(Operation::divide) ||
                model::is_sum(node)) &&
               is_given(node->inputs[0]) != is_given(node->inputs[1])) {
      node = node->inputs[is_given(node->inputs[0]) ? 1 : 0];
    } else {
      return node;
    }
  }
}

/// The family's mean, unless that may be infinite.
Node centre_of(const distributions::Distribution& family) {
  const Nodes mean = family.mean();
  if (!mean.empty() && !mean[0]->is_constant() && !mean[0]->is(Operation::select)) return mean[0];
  const Node median = family.quantile(family.graph().constant(0.5));
  return median || mean.empty() ? median : mean[0];
}

std::optional<Curve> curve_in(const distributions::Argument& argument,
                              const distributions::Distribution& family, Node outcome,
                              const model::Model& model, Node variable) {
  Curve curve{without_link(argument.elements[0], model)};
  const Nodes operands = graph::substitute(
      family.operands(), [&](Node node) { return node == curve.value ? variable : Node(); });
  const distributions::DistributionPointer varied = family.with_operands(family.graph(), operands);
  curve.centre = centre_of(*varied);
  if (!curve.centre || std::ranges::count(graph::reachable({&curve.centre, 1}), variable) == 0)
    return std::nullopt;
  const Nodes variance = varied->variance();
  curve.variance = variance.empty() ? family.graph().constant(1) : variance[0];
  const auto [lower, upper] = family.support();
  curve.outcome = family.is_discrete()
                      ? smaller(larger(outcome, lower + count_inset), upper - count_inset)
                      : outcome;
  curve.is_concave = argument.links != 0;
  return curve;
}

/// An argument that varies with the rows comes first, and then a location.
std::optional<Curve> curve_of(const model::Observation& observation, const model::Model& model,
                              Node variable) {
  distributions::DistributionPointer family = observation.distribution;
  while (family->parts().size() == 1) family = family->parts()[0];
  if (family->length() > 0 || !family->parts().empty() || observation.outcome->has_parameters())
    return std::nullopt;
  for (const bool by_row : {true, false}) {
    for (const distributions::Argument& argument : family->arguments()) {
      const Node value = argument.elements[0];
      const bool is_location = argument.domain == distributions::Domain::real &&
                               argument.at_upper_edge.empty() && argument.at_lower_edge.empty();
      if (is_array(argument.domain) || !value->has_parameters() ||
          !(by_row ? value->is_vector() : is_location))
        continue;
      if (auto curve = curve_in(argument, *family, observation.outcome, model, variable))
        return curve;
    }
  }
  return std::nullopt;
}

/// The outermost sum that has a column among its terms.
Node residual_in(Node loss) {
  Nodes found;
  for (const Node part : model::parametric_parts({&loss, 1})) {
    const auto has_column = [&](Node input) {
      return input->has_parameters() ? std::ranges::count(found, input) > 0
                                     : input->extent == per_row;
    };
    if (model::is_sum(part) && std::ranges::any_of(part->inputs, has_column)) found.push_back(part);
  }
  return found.empty() ? Node() : found.back();
}

Node slope_of(Node centre, Node variable) {
  graph::Differentiator differentiator;
  for (const auto& [leaf, slope] : differentiator.of(centre)) {
    if (leaf == variable) return slope;
  }
  return centre->graph->constant(0);
}

}  // namespace

std::vector<Curve> find_curves(const model::Model& model, Node variable) {
  Graph& graph = *variable->graph;
  std::vector<Curve> curves;
  if (const Node residual = model.loss ? residual_in(model.loss) : Node())
    curves.push_back({residual, variable, graph.constant(1), graph.constant(0)});
  for (const model::Observation& observation : model.observations) {
    if (const std::optional<Curve> curve = curve_of(observation, model, variable))
      curves.push_back(*curve);
  }
  return curves;
}

WorkingResponse::WorkingResponse(const Curve& curve, RowSample& sample)
    : sample_(sample),
      known_(sample.compile(Nodes{curve.value, curve.outcome})),
      family_(sample.compile(
          Nodes{curve.centre, slope_of(curve.centre, sample.variable()), curve.variance})),
      is_identity_(curve.centre == sample.variable()) {}

void WorkingResponse::load(std::span<const double> parameters) {
  const std::size_t rows = sample_.rows();
  sample_.set_parameters(parameters);
  known_.run();
  const double* const outcomes = known_.result(1);
  values_.assign(outcomes, outcomes + rows);
  if (!is_identity_) invert(outcomes);
  sample_.set_variable(values_);
  family_.run();

  root_weights_.resize(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const double variance = family_.result(2)[i];
    const double root = std::abs(family_.result(1)[i]) *
                        std::sqrt(sample_.weight(i) / (std::isnormal(variance) ? variance : 1));
    root_weights_[i] = std::isfinite(root) && std::isfinite(values_[i]) ? root : 0;
  }
}

/// Newton's method on every row at once, from the curve's own values.
void WorkingResponse::invert(const double* outcomes) {
  const std::size_t rows = sample_.rows();
  for (std::size_t i = 0; i < rows; ++i)
    values_[i] = std::isfinite(known_.result(0)[i]) ? known_.result(0)[i] : 1;
  trials_ = values_;
  steps_.assign(rows, 0.0);
  misses_.assign(rows, infinity);
  const auto is_open = [&](std::size_t i) { return misses_[i] > inverted * std::abs(outcomes[i]); };
  bool is_any_open = true;
  for (int round = 0; round < most_inversion_steps && is_any_open; ++round) {
    sample_.set_variable(trials_);
    family_.run();
    is_any_open = false;
    for (std::size_t i = 0; i < rows; ++i) {
      const double miss = outcomes[i] - family_.result(0)[i];
      if (std::abs(miss) < misses_[i]) {
        values_[i] = trials_[i];
        misses_[i] = std::abs(miss);
        steps_[i] = miss / family_.result(1)[i];
      } else {
        steps_[i] *= inversion_backoff;
      }
      trials_[i] = values_[i] + steps_[i];
      is_any_open = is_any_open || is_open(i);
    }
  }
  for (std::size_t i = 0; i < rows; ++i) {
    if (is_open(i)) values_[i] = not_a_number;
  }
}

}  // namespace thetahat::solve
