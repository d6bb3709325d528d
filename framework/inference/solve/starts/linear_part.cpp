#include "inference/solve/starts/linear_part.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/derivatives.hpp"
#include "modelling/model/linear_predictors.hpp"
#include "modelling/model/node_kinds.hpp"
#include "modelling/model/optima/thresholds.hpp"

namespace thetahat::solve {
namespace {

using numerics::Operation;

/// Chooses as many linear parameters as it can, from the outside of the curve inwards.
class LinearChoice {
 public:
  LinearChoice(Node curve, const std::vector<std::uint32_t>& taken)
      : parts_(model::parametric_parts({&curve, 1})), taken_(taken.begin(), taken.end()) {}

  std::vector<ParameterFunction> choose() {
    const Nodes leaves = leaves_by_depth();
    for (const Node leaf : leaves) add_if_linear(ParameterFunction(leaf));
    for (const Node leaf : leaves) {
      ParameterFunction function(leaf);
      while (function.extend_to_only_use(parts_) && !add_if_linear(function)) {
      }
    }
    return chosen_;
  }

 private:
  Nodes leaves_by_depth() const {
    std::map<Node, int, graph::ById> depths;
    Nodes leaves;
    for (std::size_t n = parts_.size(); n-- > 0;) {
      const Node part = parts_[n];
      // All the terms of a sum are equally deep.
      const int depth = depths[part] + (model::is_sum(part) ? 0 : 1);
      for (const Node input : model::parametric_inputs(part))
        depths[input] = std::max(depths[input], depth);
      if (model::is_parameter(part)) leaves.push_back(part);
    }
    std::ranges::sort(leaves, {}, [&](Node leaf) {
      return std::pair(depths.at(leaf), graph::parameters_of({&leaf, 1})[0]);
    });
    return leaves;
  }

  bool add_if_linear(const ParameterFunction& function) {
    const Node node = function.node();
    const Node leaf = function.leaf();
    const auto is_chosen = [this](std::uint32_t i) { return chosen_parameters_.contains(i); };
    const std::vector<std::uint32_t> own = graph::parameters_of({&leaf, 1});
    if (std::ranges::any_of(own, [this](std::uint32_t i) { return taken_.contains(i); }) ||
        std::ranges::any_of(graph::parameters_of({&node, 1}), is_chosen))
      return false;
    chosen_.push_back(function);
    if (!is_affine()) {
      chosen_.pop_back();
      return false;
    }
    chosen_parameters_.insert(own.begin(), own.end());
    return true;
  }

  /// Whether the curve has a degree of at most 1 in the chosen functions together.
  bool is_affine() const {
    std::map<Node, int, graph::ById> degrees;
    for (const Node part : parts_) {
      const auto degree = [&](std::size_t k) {
        const auto found = degrees.find(part->inputs[k]);
        return found == degrees.end() ? 0 : found->second;
      };
      int highest = 0;
      for (const Node input : model::parametric_inputs(part))
        highest = std::max(highest, degrees.at(input));
      if (std::ranges::count(chosen_, part, &ParameterFunction::node) > 0) {
        highest = 1;
      } else if (part->is(Operation::multiply) || part->is(Operation::weigh)) {
        highest = degree(0) + degree(1);
      } else if (part->is(Operation::divide)) {
        highest = degree(0) + 2 * degree(1);
      } else if (part->is(Operation::select) || part->kind == graph::Kind::lookup) {
        highest += 2 * degree(0);
      } else if (!model::is_sum(part) && !part->is(Operation::negate) &&
                 !part->is(Operation::copy)) {
        highest *= 2;
      }
      degrees[part] = std::min(highest, 2);
    }
    return degrees.at(parts_.back()) <= 1;
  }

  Nodes parts_;
  std::set<std::uint32_t> taken_, chosen_parameters_;
  std::vector<ParameterFunction> chosen_;
};

}  // namespace

LinearPart::LinearPart(const Curve& curve, RowSample& sample,
                       const std::vector<std::uint32_t>& taken)
    : sample_(sample),
      response_(curve, sample),
      curve_(curve.value),
      is_concave_(curve.is_concave) {
  if (graph::parameters_of({&curve.value, 1}).size() > 2 * most_parameters) return;
  Nodes results = model::without_linear_nodes({&curve.value, 1});
  functions_ = LinearChoice(results[0], taken).choose();
  for (const auto& [parameter, derivative] : graph::Differentiator().by_parameter(results[0])) {
    const auto has_it = [index = parameter->index](const ParameterFunction& function) {
      const Node leaf = function.leaf();
      return std::ranges::count(graph::parameters_of({&leaf, 1}), index) > 0;
    };
    const auto function = std::ranges::find_if(functions_, has_it);
    if (function == functions_.end()) continue;
    parameters_.push_back(parameter->index);
    function_of_.push_back(function - functions_.begin());
    results.push_back(derivative);
  }
  if (parameters_.size() > most_parameters) parameters_.clear();
  if (parameters_.empty()) return;
  for (ParameterFunction& function : functions_) function.add_inputs_to(results);
  tape_ = &sample.compile(results);
  steps_.resize(parameters_.size());
}

void LinearPart::load(std::span<const double> start) {
  response_.load(start);
  usable_rows_.clear();
  for (std::uint32_t row = 0; row < sample_.rows(); ++row) {
    if (response_.root_weight(row) > 0) usable_rows_.push_back(row);
  }
}

bool LinearPart::linearise(std::span<const double> parameters) {
  origin_.assign(parameters.begin(), parameters.end());
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    if (functions_[function_of_[k]].is_identity()) origin_[parameters_[k]] = 0;
  }
  sample_.set_parameters(origin_);
  tape_->run();
  return !usable_rows_.empty() && std::ranges::all_of(usable_rows_, [this](std::uint32_t row) {
    return std::isfinite(target(row));
  });
}

void LinearPart::fit(std::span<const std::uint32_t> rows) {
  double* entry = qr_.matrix(rows.size(), parameters_.size());
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    for (const std::uint32_t row : rows) *entry++ = design(row, k);
  }
  if (!qr_.factor()) return void(std::ranges::fill(steps_, not_a_number));
  targets_.clear();
  for (const std::uint32_t row : rows) targets_.push_back(target(row));
  qr_.rotate(targets_.data());
  qr_.solve(targets_.data(), steps_.data());
}

double LinearPart::residual(std::size_t row) const {
  double fitted = 0;
  for (std::size_t k = 0; k < steps_.size(); ++k) fitted += steps_[k] * tape_->result(1 + k)[row];
  return target(row) - response_.root_weight(row) * fitted;
}

bool LinearPart::copy_fit_to(std::span<double> parameters) const {
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    const ParameterFunction& function = functions_[function_of_[k]];
    const std::uint32_t i = parameters_[k];
    const auto row = std::ranges::find_if(
        usable_rows_, [&](std::uint32_t each) { return function.parameter(*tape_, each) == i; });
    if (row == usable_rows_.end()) continue;
    parameters[i] = function.after_step(origin_[i], steps_[k], *tape_, *row);
    if (!std::isfinite(parameters[i])) return false;
  }
  return true;
}

bool LinearPart::solve(std::span<double> parameters) {
  if (usable_rows_.empty()) return true;
  if (!linearise(parameters)) return false;
  fit(usable_rows_);
  return copy_fit_to(parameters);
}

}  // namespace thetahat::solve
