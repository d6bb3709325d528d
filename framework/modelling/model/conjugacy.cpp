#include "modelling/model/conjugacy.hpp"

#include <algorithm>
#include <cmath>

#include "modelling/graph/algebra.hpp"
#include "modelling/model/node_kinds.hpp"

namespace thetahat::model {
namespace {

bool is_affine_step(Node node) {
  const auto moves = [&](std::size_t i) { return node->inputs[i]->has_parameters(); };
  if (is_parameter(node) || node->kind == graph::Kind::linear) return true;
  if (node->kind == graph::Kind::lookup || node->is(numerics::Operation::select)) return !moves(0);
  if (node->is(numerics::Operation::multiply)) return !moves(0) || !moves(1);
  if (node->is(numerics::Operation::divide)) return !moves(1);
  return node->is(numerics::Operation::add) || node->is(numerics::Operation::subtract) ||
         node->is(numerics::Operation::negate) || node->is(numerics::Operation::copy);
}

bool is_affine(const Nodes& nodes) {
  return std::ranges::all_of(graph::reachable(nodes),
                             [](Node x) { return !x->has_parameters() || is_affine_step(x); });
}

/// Whether `node` is t or 1 - t, for a parameter t.
bool is_probability(Node node) {
  return is_parameter(node) || (node->is(numerics::Operation::subtract) &&
                                node->inputs[0]->is_constant(1) && is_parameter(node->inputs[1]));
}

/// The k for which a node is t^k times data, for one parameter t in each row; else NaN.
double power_in(Node node) {
  double power = 1;
  while (!is_parameter(node)) {
    if (node->kind != graph::Kind::elementwise) return not_a_number;
    const auto moving = [](Node x) { return x->has_parameters(); };
    if (std::ranges::count_if(node->inputs, moving) != 1) return not_a_number;
    const bool is_first = moving(node->inputs[0]);
    if (node->is(numerics::Operation::sqrt)) {
      power /= 2;
    } else if (node->is(numerics::Operation::divide)) {
      power *= is_first ? 1 : -1;
    } else if (node->is(numerics::Operation::power) && node->inputs[1]->is_constant()) {
      power *= node->inputs[1]->number;
    } else if (!node->is(numerics::Operation::multiply) && !node->is(numerics::Operation::copy)) {
      return not_a_number;
    }
    node = node->inputs[is_first ? 0 : 1];
  }
  return power;
}

/// The form in the parameters, of a function that has `form` in the nodes.
std::uint32_t form_through(const Nodes& nodes, std::uint32_t form) {
  if (form == TH_FORM_NORMAL) return is_affine(nodes) ? form : TH_FORM_OTHER;
  if (form == TH_FORM_DIRICHLET)
    return compiler::parameter_lists_in(nodes).empty() ? TH_FORM_OTHER : form;
  if (form == TH_FORM_CONSTANT) return form;
  if (nodes.size() > 1) return TH_FORM_OTHER;
  if (form == TH_FORM_BETA) return is_probability(nodes[0]) ? form : TH_FORM_OTHER;
  const double own = form == TH_FORM_GAMMA           ? 1
                     : form == TH_FORM_INVERSE_GAMMA ? -1
                     : form == TH_FORM_DEVIATION     ? -2
                                                     : 0;
  const double power = own * power_in(nodes[0]);
  return power == 1    ? TH_FORM_GAMMA
         : power == -1 ? TH_FORM_INVERSE_GAMMA
         : power == -2 ? TH_FORM_DEVIATION
                       : TH_FORM_OTHER;
}

/// Several parts of one statement may have parameters only if all are normal.
std::uint32_t form_of(const Observation& observation, const Nodes& moving_outcomes) {
  const distributions::Distribution& distribution = *observation.distribution;
  if (!distribution.parts().empty()) return TH_FORM_OTHER;
  std::vector<std::uint32_t> forms;
  for (const distributions::Argument& argument : distribution.arguments()) {
    if (!graph::parameters_of(argument.elements).empty())
      forms.push_back(form_through(argument.elements, argument.form));
  }
  if (!moving_outcomes.empty())
    forms.push_back(form_through(moving_outcomes, distribution.outcome_form()));
  if (forms.size() == 1) return forms[0];
  return std::ranges::count(forms, TH_FORM_NORMAL) == std::ssize(forms) ? TH_FORM_NORMAL
                                                                        : TH_FORM_OTHER;
}

bool has_bounds_of(std::uint32_t form, Node lower, Node upper) {
  const bool is_share = form == TH_FORM_BETA || form == TH_FORM_DIRICHLET;
  return lower->is_constant(form == TH_FORM_NORMAL ? -infinity : 0) &&
         upper->is_constant(is_share ? 1 : infinity);
}

}  // namespace

std::vector<std::uint32_t> posterior_forms(const ModelStatements& statements, const Model& model) {
  std::vector<std::uint32_t> forms(model.parameters.size(), TH_FORM_CONSTANT);
  const auto add = [&](const Observation& observation, std::uint32_t form) {
    if (form == TH_FORM_CONSTANT) return;
    for (const std::uint32_t i : graph::parameters_of(observation.nodes()))
      forms[i] = forms[i] == TH_FORM_CONSTANT || forms[i] == form ? form : TH_FORM_OTHER;
  };
  for (const Observation& observation : statements.likelihood)
    add(observation, model.is_prior_only ? TH_FORM_CONSTANT : form_of(observation, {}));
  for (const Observation& prior_term : statements.prior_terms) {
    const auto [lower, upper] = prior_term.distribution->support();
    const bool has_fixed_support = lower->is_constant() && upper->is_constant();
    add(prior_term, has_fixed_support ? form_of(prior_term, prior_term.outcomes()) : TH_FORM_OTHER);
  }

  for (std::size_t i = 0; i < forms.size(); ++i) {
    if (forms[i] == TH_FORM_CONSTANT && model.is_prior_only) forms[i] = TH_FORM_BETA;
    if (!has_bounds_of(forms[i], model.lower[i], model.upper[i]) || model.parameters[i].is_linked())
      forms[i] = TH_FORM_OTHER;
  }
  for (const compiler::Simplex& shares : model.simplexes) {
    const auto is_dirichlet = [&](std::uint32_t i) { return forms[i] == TH_FORM_DIRICHLET; };
    if (std::ranges::all_of(shares, is_dirichlet)) continue;
    for (const std::uint32_t i : shares) forms[i] = TH_FORM_OTHER;
  }
  for (const compiler::Covariance& members : model.covariances) {
    for (const std::uint32_t i : members) forms[i] = TH_FORM_OTHER;
  }
  return forms;
}

}  // namespace thetahat::model
