#include "modelling/model/effects/marginal_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/errors/input_error.hpp"
#include "modelling/distributions/family.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"
#include "modelling/model/effects/effect_statements.hpp"
#include "modelling/model/effects/linear_form.hpp"
#include "modelling/model/effects/new_levels.hpp"
#include "modelling/model/node_kinds.hpp"
#include "modelling/model/optima/one_optimum.hpp"
#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::model {
namespace {

using distributions::triangle_place;

/// Whether a density has a kink, or an end that moves. Its effects are then quantiles of normal
/// variables, as quadrature needs a smooth integrand.
bool is_irregular(const distributions::Distribution& family, Node variable) {
  const auto [lower, upper] = family.support();
  if (!lower->is_constant() || !upper->is_constant()) return true;
  // The abs that only guards a formula leaves the derivatives alone.
  Nodes pending{family.log_density(variable)};
  for (std::size_t k = 0; k < pending.size(); ++k) {
    if (pending[k]->is(numerics::Operation::abs) && pending[k]->has_parameters()) return true;
    for (const Node source : derivative_sources(pending[k])) {
      if (std::ranges::count(pending, source) == 0) pending.push_back(source);
    }
  }
  return false;
}

class MarginalBuilder {
 public:
  MarginalBuilder(const ModelStatements& statements, Model& model, const graph::Rows& rows)
      : statements_(statements), model_(model), rows_(rows), graph_(statements.compiler.graph()) {
    marginal_.first_variable = model.parameters.size();
    for (const EffectTerm& term : statements.effects) place(term);
    std::size_t count = 0;
    for (Grouping& grouping : marginal_.groupings) {
      grouping.first_variable = std::exchange(count, count + grouping.width);
      grouping.covariance.assign(distributions::triangle_size(grouping.width), graph_.constant(0));
    }
    marginal_.variables.resize(count);
  }

  MarginalModel build(bool centres) {
    for (std::size_t t = 0; t < statements_.effects.size(); ++t) {
      const EffectTerm& term = statements_.effects[t];
      for (const std::uint32_t i : graph::parameters_of(term.distribution->operands()))
        model_.parameters[i].is_of_effects = true;
      add(term, places_[t], centres);
    }
    marginal_.likelihood =
        statements_.effects.empty() ? statements_.likelihood : statements_.conditional;
    for (Observation& observation : marginal_.likelihood)
      observation.distribution = given_variables(*observation.distribution);
    return std::move(marginal_);
  }

 private:
  /// A term's grouping, and its first variable among those of that grouping.
  struct Place {
    std::size_t grouping, first;
  };

  void place(const EffectTerm& term) {
    std::vector<Grouping>& groupings = marginal_.groupings;
    const std::size_t which =
        std::ranges::find(groupings, term.by, &Grouping::by) - groupings.begin();
    if (which == groupings.size()) groupings.push_back({term.by, term.by_names, term.labels});
    Grouping& grouping = groupings[which];
    places_.push_back({which, grouping.width});
    if (!term.distribution->is_discrete()) grouping.width += term.columns.size();

    const Nodes operands = term.distribution->operands();
    std::ranges::copy(data_read_by(operands), std::back_inserter(grouping.level_data));
    const Nodes parts = graph::reachable(operands);
    for (const EffectTerm& other : statements_.effects) {
      if (std::ranges::find_first_of(parts, other.columns) != parts.end())
        std::ranges::copy(other.by, std::back_inserter(grouping.level_data));
    }
  }

  Node variable(Place place, std::size_t k) const {
    return graph_.parameter(marginal_.first_variable +
                            marginal_.groupings[place.grouping].first_variable + place.first + k);
  }

  /// On the working parameters, and with the variables in place of the effects.
  distributions::DistributionPointer given_variables(const distributions::Distribution& written) {
    const Nodes operands = without_linear_nodes(model_.centring.to_working(written.operands()));
    return written.with_operands(graph_, graph::substitute(operands, [this](Node node) {
                                   const auto found = values_.find(node);
                                   return found == values_.end() ? Node() : found->second;
                                 }));
  }

  void add(const EffectTerm& term, Place place, bool centres) {
    const distributions::DistributionPointer family = given_variables(*term.distribution);
    Nodes values = term.columns;
    if (family->is_discrete()) {
      marginal_.classes.push_back(
          {values[0], classes_of(*family), checked(*family, log_density(*family, values[0]))});
    } else {
      values = family->outcome_form() == TH_FORM_NORMAL ? add_normal(term, *family, place, centres)
                                                        : Nodes{add_transformed(*family, place)};
      for (std::size_t k = 0; k < values.size(); ++k) values_[term.columns[k]] = values[k];
    }
    // The centring may now hold this term's covariance too.
    const distributions::DistributionPointer as_written = given_variables(*term.distribution);
    for (std::size_t k = 0; k < values.size(); ++k)
      marginal_.effects.push_back(
          {term.names[k], place.grouping, values[k], variance_of(*as_written, k)});
  }

  Node variance_of(const distributions::Distribution& family, std::size_t k) {
    try {
      return variance(family)[triangle_place(k, k)];
    } catch (const distributions::Unsupported&) {
      return graph_.constant(not_a_number);
    }
  }

  EffectVariable& entry(Place place, std::size_t k) {
    return marginal_.variables[variable(place, k)->index - marginal_.first_variable];
  }

  Nodes add_normal(const EffectTerm& term, const distributions::Distribution& family, Place place,
                   bool centres) {
    Nodes values = family.mean();
    const Nodes covariance = family.variance();
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = values[i] + variable(place, i);
      entry(place, i) = {place.grouping, {}, graph_.constant(0)};
      for (std::size_t j = 0; j <= i; ++j) {
        marginal_.groupings[place.grouping]
            .covariance[triangle_place(place.first + i, place.first + j)] =
            covariance[triangle_place(i, j)];
      }
    }
    if (centres && is_free_and_unshared(covariance)) centre(term, covariance, place, values);
    return values;
  }

  bool is_free_and_unshared(const Nodes& covariance) const {
    const auto lists = compiler::parameter_lists_in(covariance);
    if (covariance.size() < 3 || covariance[0]->is_vector() || lists.size() != 1 ||
        std::ranges::count(model_.covariances, lists[0]) == 0)
      return false;
    const auto reads_it = [&](const Nodes& nodes) {
      return std::ranges::count(graph::parameters_of(nodes), lists[0][0]) > 0;
    };
    return std::ranges::count_if(statements_.effects,
                                 [&](const EffectTerm& each) {
                                   return reads_it(each.distribution->operands());
                                 }) == 1 &&
           std::ranges::none_of(statements_.conditional,
                                [&](const Observation& each) { return reads_it(each.nodes()); });
  }

  /// The columns that multiply a term's effects, in the outermost sum that is linear in them all.
  Nodes design_of(const EffectTerm& term, Place place) const {
    const Nodes operands = graph::substitute(
        without_linear_nodes(statements_.conditional[0].distribution->operands()), [&](Node node) {
          const auto found = std::ranges::find(term.columns, node);
          return found == term.columns.end() ? Node()
                                             : variable(place, found - term.columns.begin());
        });
    const Nodes parts = parametric_parts(operands);
    graph::Differentiator differentiator;
    for (std::size_t n = parts.size(); n-- > 0;) {
      const Node part = parts[n];
      if (!is_sum(part)) continue;
      Nodes design;
      const graph::Partials& partials = differentiator.of(part);
      for (std::size_t k = 0; k < term.columns.size(); ++k) {
        const auto found = std::ranges::find(partials, variable(place, k), &graph::Partial::leaf);
        if (found != partials.end() && !found->value->has_parameters() &&
            !reads_effects({&found->value, 1}))
          design.push_back(found->value);
      }
      if (design.size() == term.columns.size()) return design;
    }
    return {};
  }

  /// u + v x is fitted as u' + v (x - c), so the working covariance is that of (u + c v, v).
  /// Otherwise a covariate far from 0 would make it all but singular.
  void centre(const EffectTerm& term, const Nodes& covariance, Place place, Nodes& values) {
    const Nodes design = design_of(term, place);
    const auto intercept = std::ranges::find_if(design, [](Node x) { return x->is_constant(); });
    if (intercept == design.end()) return;
    const std::size_t i = intercept - design.begin();
    Nodes centres(design.size());
    for (std::size_t k = 0; k < design.size(); ++k) {
      if (!design[k]->is_vector()) continue;
      centres[k] = rows_.average(design[k]) / *intercept;
      values[i] = values[i] - centres[k] * variable(place, k);
    }
    const auto index = [&](std::size_t a, std::size_t b) {
      return covariance[triangle_place(a, b)]->index;
    };
    const auto shift_by = [&](double sign) {
      Centring::Shift gains;
      for (std::size_t k = 0; k < design.size(); ++k) {
        if (!centres[k]) continue;
        gains.push_back({index(i, i), index(i, k), 2 * sign * centres[k]});
        for (std::size_t l = 0; l < design.size(); ++l) {
          if (l != i) gains.push_back({index(i, l), index(k, l), sign * centres[k]});
          if (centres[l]) gains.push_back({index(i, i), index(k, l), centres[k] * centres[l]});
        }
      }
      return gains;
    };
    model_.centring.add(shift_by(1), shift_by(-1));
  }

  Node add_transformed(const distributions::Distribution& family, Place place) {
    const Node z = variable(place, 0);
    marginal_.groupings[place.grouping].covariance[triangle_place(place.first, place.first)] =
        graph_.constant(1);
    if (is_irregular(family, z)) {
      entry(place, 0) = {place.grouping, {}, graph_.constant(0)};
      return at_normal_score(family, z, statements_.compiler.registry());
    }
    const auto [lower, upper] = family.support();
    const bool has_lower = lower->number > -infinity, has_upper = upper->number < infinity;
    const Node typical = typical_values(family)[0];
    Node value = z, log_jacobian = graph_.constant(0), start = typical;
    if (has_lower && has_upper) {
      value = lower + (upper - lower) * inv_logit(z);
      log_jacobian = log(upper - lower) + log_inv_logit(z) + log_inv_logit(-z);
      start = logit((typical - lower) / (upper - lower));
    } else if (has_lower || has_upper) {
      value = has_lower ? lower + exp(z) : upper - exp(z);
      log_jacobian = z;
      start = log(has_lower ? typical - lower : upper - typical);
    }
    entry(place, 0) = {place.grouping, checked(family, family.log_density(value)) + log_jacobian,
                       start};
    return value;
  }

  const ModelStatements& statements_;
  Model& model_;
  const graph::Rows& rows_;
  Graph& graph_;
  MarginalModel marginal_;
  std::vector<Place> places_;                 ///< for each term
  std::map<Node, Node, graph::ById> values_;  ///< by the effects' columns
};

}  // namespace

MarginalModel build_marginal_model(const ModelStatements& statements, Model& model,
                                   const graph::Rows& rows, const ModelOptions& options) {
  MarginalModel marginal;
  try {
    marginal =
        MarginalBuilder(statements, model, rows).build(options.fast_paths && options.centres);
  } catch (const distributions::Unsupported& unsupported) {
    throw InputError(statements.effects.at(0).where, unsupported.what());
  }
  if (!statements.effects.empty()) marginal.where = statements.effects[0].where;
  marginal.weights = options.copies ? options.own_weights : rows.weights();
  marginal.copies = options.copies;
  marginal.is_restricted = options.restricts_likelihood;
  marginal.points = options.quadrature_points;
  if (options.fast_paths || marginal.is_restricted) marginal.linear = linear_form_of(marginal);
  return marginal;
}

bool needs_one_search(const Model& model) {
  const MarginalModel& marginal = *model.marginal;
  if (marginal.linear && model.prior.empty()) return true;
  const auto is_normal = [](const EffectVariable& each) { return !each.log_prior; };
  return marginal.classes.empty() && std::ranges::all_of(marginal.variables, is_normal) &&
         has_one_optimum(model);
}

}  // namespace thetahat::model
