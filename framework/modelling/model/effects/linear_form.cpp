#include "modelling/model/effects/linear_form.hpp"

#include <algorithm>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"

namespace thetahat::model {
namespace {

/// Splits an sd into one number and a column, where that leaves the parameters in the number.
void set_variance(LinearForm& form, Node sd) {
  using numerics::Operation;
  Node number = sd->graph->constant(1), column = sd;
  if (!sd->is_vector()) {
    std::swap(number, column);
  } else if (sd->is(Operation::multiply) || sd->is(Operation::divide)) {
    const bool is_first_single = !sd->inputs[0]->is_vector();
    const Node single = sd->inputs[is_first_single ? 0 : 1];
    const Node other = sd->inputs[is_first_single ? 1 : 0];
    if (!single->is_vector() && !other->has_parameters()) {
      number = sd->is(Operation::divide) && !is_first_single ? 1 / single : single;
      column = sd->is(Operation::divide) && is_first_single ? 1 / other : other;
    }
  }
  // An sd below 0 is outside the family's domain, though its square is not.
  const auto square = [](Node x) {
    return x->kind == graph::Kind::parameter || x->is_constant()
               ? x * x
               : x * x + select(less(0, x), 0, not_a_number);
  };
  form.scale = square(number);
  form.precision = 1 / square(column);
}

}  // namespace

std::optional<LinearForm> linear_form_of(const MarginalModel& marginal) {
  const auto is_transformed = [](const EffectVariable& each) { return bool(each.log_prior); };
  if (marginal.likelihood.size() != 1 || !marginal.classes.empty() ||
      std::ranges::any_of(marginal.variables, is_transformed))
    return std::nullopt;
  const Observation& observation = marginal.likelihood[0];
  const distributions::Distribution& family = *observation.distribution;
  if (family.outcome_form() != TH_FORM_NORMAL || family.length() > 0 || !family.parts().empty() ||
      family.operands().size() != 2 || family.mean() != Nodes{family.operands()[0]})
    return std::nullopt;
  const Node mean = family.operands()[0];
  const Node sd = family.operands()[1];
  if (family.variance() != Nodes{sd * sd}) return std::nullopt;

  Nodes spreads{sd};
  for (const Grouping& grouping : marginal.groupings)
    std::ranges::copy(grouping.covariance, std::back_inserter(spreads));
  const std::vector<std::uint32_t> of_spreads = graph::parameters_of(spreads);
  if (std::any_of(spreads.begin() + 1, spreads.end(), [](Node x) { return x->is_vector(); }) ||
      (!of_spreads.empty() && of_spreads.back() >= marginal.first_variable))
    return std::nullopt;

  const Node zero = family.graph().constant(0);
  LinearForm form{.z = Nodes(marginal.variables.size(), zero)};
  const graph::Partials design = graph::Differentiator().by_parameter(mean);
  if (design.size() != graph::parameters_of({&mean, 1}).size()) return std::nullopt;
  for (const auto& [parameter, column] : design) {
    if (column->has_parameters() || std::ranges::binary_search(of_spreads, parameter->index))
      return std::nullopt;
    if (parameter->index >= marginal.first_variable) {
      form.z[parameter->index - marginal.first_variable] = column;
    } else {
      form.coefficients.push_back(parameter->index);
      form.x.push_back(column);
    }
  }
  form.response = observation.outcome - graph::substitute({&mean, 1}, [&](Node node) {
                    return node->kind == graph::Kind::parameter ? zero : Node();
                  })[0];
  set_variance(form, sd);
  return form;
}

}  // namespace thetahat::model
