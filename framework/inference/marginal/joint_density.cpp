#include "inference/marginal/joint_density.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/vector_kernels.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::marginal {
namespace {

/// The modes are found once Newton's decrement is under this for each effect. The log determinant
/// moves with them to first order, and its differences make the Hessian. The second is for
/// steering.
constexpr double mode_decrement = 1e-23, rough_mode_decrement = 1e-17;
/// From this decrement, one that no longer shrinks is rounding error.
constexpr double noisy_decrement = 1e-12;
constexpr int most_mode_steps = 100, most_mode_halvings = 40;
constexpr double first_ridge = 0.5, ridge_growth = 4, most_ridge = 1e12;

Node derivative_by(graph::Differentiator& differentiator, Node function, Node leaf) {
  const graph::Partials& partials = differentiator.of(function);
  const auto found = std::ranges::find(partials, leaf, &graph::Partial::leaf);
  return found == partials.end() ? leaf->graph->constant(0) : found->value;
}

}  // namespace

JointDensity::JointDensity(const Workspace& space)
    : space_(space),
      system_(space.marginal, space.levels, 0),
      variables_(space),
      count_(space.marginal.variables.size()),
      weights_(variables_.add_column()),
      minus_ones_(space.rows.capacity() + 1, -1.0),
      by_parameter_(space.rows.evaluator().parameters().size()) {
  const Node f = row_density();
  graph::Differentiator differentiator;
  const auto derivative = [&](Node of, std::size_t k) {
    return derivative_by(differentiator, of, variables_.leaf(k));
  };
  Nodes results{f}, starts, corrections{space.graph.constant(0)}, curvatures = corrections;
  tapes_[0] = &space.rows.compile_columns(results);
  for (std::size_t k = 0; k < count_; ++k) {
    results.push_back(derivative(f, k));
    corrections.push_back(
        weigh(directions_.emplace_back(variables_.add_column()).node, results.back()));
    starts.push_back(space.marginal.variables[k].start);
  }
  tapes_[1] = &space.rows.compile_columns(results);
  for (std::size_t k = 0; k < count_; ++k) {
    for (std::size_t l = 0; l <= k; ++l) {
      results.push_back(derivative(results[1 + k], l));
      const Node covariance = covariances_.emplace_back(variables_.add_column()).node;
      curvatures.push_back(weigh(covariance, results.back()) * (k == l ? 0.5 : 1));
    }
  }
  tapes_[2] = &space.rows.compile_columns(results);

  const Node curvature = add_all(curvatures);
  Nodes thirds;
  for (std::size_t k = 0; k < count_; ++k) thirds.push_back(derivative(curvature, k));
  is_quadratic_ = std::ranges::all_of(thirds, [](Node third) { return third->is_constant(0); });
  third_ = &space.rows.compile_columns(thirds);
  starts_ = &space.rows.compile_columns(variables_.on_rows(starts));
  const auto sum_of = [&](Node summand) {
    return std::make_unique<graph::SumOfTerms>(space.graph, space.rows.evaluator(),
                                               std::vector<graph::Summation>{{summand}},
                                               space.model.is_fast);
  };
  // These sums are wanted only for their derivatives.
  const Node weighted = weigh(weights_.node, refined(f, weights_.node));
  weighted_ = sum_of(weighted);
  corrected_ = sum_of(weighted + add_all(corrections) + curvature);
}

Node JointDensity::row_density() {
  const model::MarginalModel& model = space_.marginal;
  std::vector<graph::Bounds> bounds(by_parameter_.size());
  std::ranges::transform(space_.model.parameters, bounds.begin(), &compiler::Parameter::bounds);
  graph::Ranges ranges(std::move(bounds));
  Nodes terms;
  for (const model::Observation& observation : model.likelihood) {
    const Nodes nodes = variables_.on_rows(observation.nodes());
    const std::size_t operands = observation.distribution->operands().size();
    const auto family =
        observation.distribution->with_operands(space_.graph, NodeSpan(nodes).first(operands));
    terms.push_back(family->row_log_likelihood(NodeSpan(nodes).subspan(operands)).log_likelihood);
    for (const distributions::Argument& argument : family->arguments()) {
      const Node x = argument.elements[0];
      if (is_array(argument.domain) ||
          (x->has_parameters() && !ranges.of(x).within(argument.bounds(0))))
        terms.push_back(select(is_valid(argument), 0, -infinity));
    }
  }
  if (model.weights) terms = {variables_.on_rows({&model.weights, 1})[0] * add_all(terms)};

  for (std::size_t t = 0; t < model.groupings.size(); ++t)
    shares_.push_back(space_.rows.add_column());
  const auto add_prior = [&](std::size_t grouping, Node log_prior) {
    terms.push_back(shares_[grouping].node * variables_.on_rows({&log_prior, 1})[0]);
  };
  // A normal's constant cancels against that of the integral, so any other prior makes up for it.
  for (const model::EffectVariable& variable : model.variables) {
    if (variable.log_prior)
      add_prior(variable.grouping, variable.log_prior + std::log(2 * std::numbers::pi) / 2);
  }
  for (const model::LatentClass& latent : model.classes) add_prior(0, latent.log_prior);
  return broadcast(add_all(terms), per_row);
}

void JointDensity::load(bool has_new_levels) {
  if (!has_new_levels) return;
  system_.arrange();
  const Levels& levels = space_.levels;
  for (std::size_t t = 0; t < shares_.size(); ++t) {
    std::vector<double> sizes(levels.count(t));
    for (std::size_t row = 0; row < levels.rows().size(); ++row) ++sizes[levels.codes(t)[row]];
    for (std::size_t row = 0; row < levels.rows().size(); ++row)
      shares_[t].values[row] = 1 / sizes[levels.codes(t)[row]];
  }
  space_.rows.evaluator().data_changed();
}

void JointDensity::evaluate(const std::vector<double>& effects, int order) {
  variables_.set(layout(), effects.data());
  last_ = tapes_[order];
  last_->run();
}

double JointDensity::prior_term(const double* effects, std::size_t grouping,
                                std::size_t levels) const {
  const model::Grouping& own = space_.marginal.groupings[grouping];
  double squares = 0;
  for (std::size_t a = 0; a < own.width; ++a) {
    if (space_.marginal.variables[own.first_variable + a].log_prior) continue;
    for (std::size_t i = a; i < levels * own.width; i += own.width)
      squares += effects[i] * effects[i];
  }
  return -squares / 2;
}

double JointDensity::total(const std::vector<double>& effects) const {
  double sum =
      numerics::sum_kernel(false, false)(last_->result(0), nullptr, nullptr, space_.rows.rows());
  for (std::size_t t = 0; t < shares_.size(); ++t)
    sum += prior_term(effects.data() + layout().first_effect(t), t, space_.levels.count(t));
  return std::isnan(sum) ? -infinity : sum;
}

double JointDensity::of_group(std::size_t group, const std::vector<double>& effects) const {
  const double sum = sum_over_group(space_.levels, group, last_->result(0)) +
                     prior_term(effects.data() + group * count_, 0, 1);
  return std::isnan(sum) ? -infinity : sum;
}

void JointDensity::copy_gradient(const std::vector<double>& effects,
                                 std::vector<double>& gradient) const {
  gradient.resize(effects.size());
  for (std::size_t k = 0; k < count_; ++k) {
    const model::EffectVariable& variable = space_.marginal.variables[k];
    const model::Grouping& grouping = space_.marginal.groupings[variable.grouping];
    for (std::size_t i = layout().first_effect(variable.grouping) + k - grouping.first_variable;
         i < layout().first_effect(variable.grouping + 1); i += grouping.width)
      gradient[i] = variable.log_prior ? 0 : -effects[i];
    variables_.add_to_levels(layout(), k, last_->result(1 + k), gradient.data());
  }
}

void JointDensity::sum_curvature() {
  system_.clear();
  for (std::size_t k = 0, next = 1 + count_; k < count_; ++k) {
    for (std::size_t l = 0; l <= k; ++l)
      system_.add(k, l, last_->result(next++), minus_ones_.data());
  }
}

void JointDensity::start_effects(std::vector<double>& effects) {
  effects.assign(layout().effect_count(), 0.0);
  variables_.set(layout(), effects.data());
  starts_->run();
  for (std::size_t k = 0; k < count_; ++k) {
    const std::size_t t = space_.marginal.variables[k].grouping;
    const model::Grouping& grouping = space_.marginal.groupings[t];
    for (std::size_t level = 0; level < space_.levels.count(t); ++level) {
      effects[layout().first_effect(t) + level * grouping.width + k - grouping.first_variable] =
          starts_->result(k)[space_.levels.first_row(t, level)];
    }
  }
}

double JointDensity::find_modes(std::vector<double>& effects) {
  double value = effects.empty() ? -infinity : climb(effects);
  if (value == -infinity) {
    start_effects(effects);
    value = climb(effects);
  }
  if (value == -infinity) effects.clear();
  return value;
}

double JointDensity::climb(std::vector<double>& effects) {
  evaluate(effects, 2);
  double value = total(effects), last_decrement = infinity;
  const auto count = static_cast<double>(effects.size());
  step_.resize(effects.size());
  trial_.resize(effects.size());
  for (int round = 0; round < most_mode_steps && std::isfinite(value); ++round) {
    sum_curvature();
    double ridge = 0;
    while (!system_.factor(ridge)) {
      ridge = std::max(first_ridge, ridge_growth * ridge);
      if (ridge > most_ridge) return -infinity;
    }
    copy_gradient(effects, gradient_);
    system_.solve(gradient_.data(), nullptr, step_.data());
    const double decrement = sdk::dot(step_.data(), gradient_.data(), step_.size()) / count;
    if (decrement <= (is_rough_ ? rough_mode_decrement : mode_decrement) ||
        (decrement < noisy_decrement && decrement > last_decrement / 4))
      return ridge == 0 ? value : -infinity;
    last_decrement = decrement;

    const double floor = value - noisy_decrement * (count + std::abs(value));
    value = -infinity;
    for (int halving = 0; halving < most_mode_halvings && !(value >= floor); ++halving) {
      for (std::size_t i = 0; i < effects.size(); ++i)
        trial_[i] = effects[i] + std::ldexp(step_[i], -halving);
      evaluate(trial_, 2);
      value = total(trial_);
    }
    if (!(value >= floor)) break;
    effects.swap(trial_);
  }
  return -infinity;
}

void JointDensity::add_third_derivatives(std::vector<double>& by_effect) {
  if (is_quadratic_) return;
  third_->run();
  for (std::size_t k = 0; k < count_; ++k)
    variables_.add_to_levels(layout(), k, third_->result(k), by_effect.data());
}

void JointDensity::add_gradient(const std::vector<double>* direction, double* gradient) {
  const Levels& levels = space_.levels;
  for (std::size_t k = 0; k < count_ && direction != nullptr; ++k) {
    const std::size_t t = space_.marginal.variables[k].grouping;
    const model::Grouping& grouping = space_.marginal.groupings[t];
    const double* const own =
        direction->data() + layout().first_effect(t) + k - grouping.first_variable;
    for (std::size_t row = 0; row < levels.rows().size(); ++row)
      directions_[k].values[row] = own[levels.codes(t)[row] * grouping.width];
  }
  (direction != nullptr ? corrected_ : weighted_)->evaluate(by_parameter_.data(), nullptr);
  for (std::size_t i = 0; i < space_.model.parameters.size(); ++i) gradient[i] += by_parameter_[i];
}

}  // namespace thetahat::marginal
