#include "inference/solve/starts/parameter_function.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/numerics/special.hpp"
#include "modelling/graph/algebra.hpp"
#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::solve {

bool is_same_within_levels(Node node) {
  if (!node->is_vector()) return true;
  return node->has_parameters() &&
         std::ranges::all_of(model::parametric_parts({&node, 1}), [](Node part) {
           return !part->is_vector() || part->kind == graph::Kind::gather ||
                  std::ranges::none_of(part->inputs, [](Node input) {
                    return input->is_vector() && !input->has_parameters();
                  });
         });
}

bool ParameterFunction::extend(Node outer) {
  using numerics::Operation;
  if (!is_same_within_levels(outer)) return false;
  Graph& graph = *outer->graph;
  const bool is_first = outer->inputs.front() == node_;
  const Node c = is_first ? outer->inputs.back() : outer->inputs.front();
  const auto add = [&](Form form, Node operand) {
    steps_.push_back({form, operand});
    node_ = outer;
    return true;
  };
  if (outer->kind == graph::Kind::inv_logit) return add(Form::logistic, graph.constant(0));
  if (outer->is(Operation::exp)) return add(Form::exponent, graph.constant(std::numbers::e));
  if (outer->is(Operation::log)) return add(Form::logarithm, graph.constant(0));
  if (outer->is(Operation::sqrt)) return add(Form::base, graph.constant(0.5));
  if (outer->is(Operation::negate)) return add(Form::times, graph.constant(-1));
  if (outer->is(Operation::copy) || outer->is(Operation::abs))
    return add(Form::times, graph.constant(1));
  if (outer->is(Operation::add)) return add(Form::plus, c);
  if (outer->is(Operation::subtract))
    return is_first ? add(Form::plus, -c) : add(Form::taken_from, c);
  if (outer->is(Operation::multiply))
    return c == node_ ? add(Form::base, graph.constant(2)) : add(Form::times, c);
  if (outer->is(Operation::divide))
    return is_first ? add(Form::times, 1 / c) : add(Form::divided_into, c);
  return outer->is(Operation::power) && add(is_first ? Form::base : Form::exponent, c);
}

bool ParameterFunction::extend_to_only_use(const Nodes& parts) {
  const auto is_use = [this](Node part) {
    return std::ranges::count(model::parametric_inputs(part), node_) > 0;
  };
  return std::ranges::count_if(parts, is_use) == 1 && extend(*std::ranges::find_if(parts, is_use));
}

void ParameterFunction::take_logarithm() {
  steps_.push_back({Form::logarithm, node_->graph->constant(0)});
  node_ = log(node_);
}

void ParameterFunction::add_inputs_to(Nodes& results) {
  first_result_ = results.size();
  const Node level = leaf_->inputs.empty() ? leaf_->graph->constant(0) : leaf_->inputs[0];
  results.push_back(broadcast(level, per_row));
  for (const Step& step : steps_) results.push_back(broadcast(step.other, per_row));
}

std::uint32_t ParameterFunction::parameter(const graph::Tape& tape, std::size_t row) const {
  if (leaf_->kind == graph::Kind::parameter) return leaf_->index;
  const double level = tape.result(first_result_)[row];
  const bool exists = level >= 0 && level < static_cast<double>(leaf_->table.size());
  return leaf_->table[exists ? static_cast<std::size_t>(level) : 0];
}

double ParameterFunction::solve(double value, const graph::Tape& tape, std::size_t row) const {
  for (std::size_t k = steps_.size(); k-- > 0;) {
    const double c = other(k, tape, row);
    switch (steps_[k].form) {
      case Form::plus: value -= c; break;
      case Form::taken_from: value = c - value; break;
      case Form::times: value /= c; break;
      case Form::divided_into: value = c / value; break;
      case Form::base: value = value < 0 ? not_a_number : std::pow(value, 1 / c); break;
      case Form::exponent: value = std::log(value) / std::log(c); break;
      case Form::logarithm: value = std::exp(value); break;
      case Form::logistic: value = std::log(value / (1 - value)); break;
    }
  }
  return value;
}

double ParameterFunction::after_step(double from, double step, const graph::Tape& tape,
                                     std::size_t row) const {
  double x = from;
  for (std::size_t k = 0; k < steps_.size(); ++k) {
    const double c = other(k, tape, row);
    const auto apply = [&](double value, double slope) {
      x = value;
      step *= slope;
    };
    switch (steps_[k].form) {
      case Form::plus: apply(x + c, 1); break;
      case Form::taken_from: apply(c - x, -1); break;
      case Form::times: apply(x * c, c); break;
      case Form::divided_into: apply(c / x, -c / (x * x)); break;
      case Form::base: apply(std::pow(x, c), c * std::pow(x, c - 1)); break;
      case Form::exponent: apply(std::pow(c, x), std::pow(c, x) * std::log(c)); break;
      case Form::logarithm: apply(std::log(x), 1 / x); break;
      case Form::logistic: apply(1 / (1 + std::exp(-x)), 1 / (2 + 2 * std::cosh(x))); break;
    }
  }
  return solve(x + step, tape, row);
}

}  // namespace thetahat::solve
