#include "inference/solve/starts/model_starts.hpp"

#include <algorithm>
#include <iterator>

#include "inference/solve/starts/shape_starts.hpp"
#include "inference/solve/starts/subset_starts.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::solve {
namespace {

/// With more leaves than this, an expression is not read for its parameters' roles.
constexpr std::size_t most_read_leaves = 150;

std::vector<Role> roles_in(const model::Model& model, const std::vector<std::uint32_t>& linear) {
  std::size_t leaves = 0;
  const Nodes roots = row_expressions(model);
  for (const Node part : model::parametric_parts(roots)) {
    if (is_leaf(part->kind)) leaves += std::max<std::size_t>(part->inputs.size(), 1);
  }
  return leaves > most_read_leaves ? std::vector<Role>()
                                   : find_roles(model::without_linear_nodes(roots), linear);
}

/// The parameters that have a coordinate of their own, which the estimator has not set aside.
std::vector<std::uint32_t> movable_parameters(const Solver& solver,
                                              const model::Transform& transform) {
  std::vector<std::uint32_t> found;
  for (std::size_t j = 0; j < transform.dimension(); ++j) {
    if (!transform.is_of_simplex(j) && !transform.is_of_covariance(j) &&
        std::ranges::count(solver.coordinates_set_aside(), j) == 0)
      found.push_back(transform.parameter_of(j));
  }
  return found;
}

}  // namespace

ModelStarts::ModelStarts(const ModelStructure& structure, Solver& solver)
    : structure_(structure),
      sample_(structure),
      scan_(find_thresholds(structure.model), structure, solver) {
  const model::Model& model = structure.model;
  const model::Transform& transform = solver.search().transform();
  Nodes summands;
  for (const graph::Summation& term : model.likelihood) summands.push_back(term.summand);
  // Without a likelihood to go by, starts are worked out towards moderate values of the
  // expressions.
  for (const auto& option : model.expression_options) {
    if (model.likelihood.empty()) summands.push_back(-(option.second * option.second));
  }
  if (summands.empty()) summands.push_back(broadcast(structure.graph.constant(0), per_row));
  // A sample of rows lacks the other rows that such a model reads.
  const bool has_own_rows = !graph::has_parameters_across_rows(summands);
  if (has_own_rows) row_values_ = &sample_.compile(Nodes{add_all(summands)});
  if (!model.own_start.empty()) own_start_ = &structure.evaluator.compile(model.own_start);
  of_all_ = std::make_unique<ShapeStarts>(movable_parameters(solver, transform), transform, false);
  if (!model.mixtures.starts.empty()) return;

  std::vector<std::uint32_t> covered = scan_.parameters();
  if (!has_own_rows) {
    add_shape_starts(covered, solver, transform);
    return;
  }
  for (const Curve& curve : find_curves(model, sample_.variable())) {
    const LinearPart& part = linear_parts_.emplace_back(curve, sample_, covered);
    for (auto* list : {&covered, &linear_})
      std::ranges::copy(part.parameters(), std::back_inserter(*list));
    if (part.parameters().empty()) linear_parts_.pop_back();
  }
  std::vector<Role> roles = roles_in(model, linear_);
  for (const Role& role : roles) {
    const Node leaf = role.function.leaf();
    std::ranges::copy(graph::parameters_of({&leaf, 1}), std::back_inserter(nonlinear_));
  }
  std::ranges::copy(nonlinear_, std::back_inserter(covered));
  const bool is_nonlinear = !roles.empty() || !scan_.parameters().empty();
  const bool is_one_threshold = nonlinear_.size() == 1 && nonlinear_ == scan_.parameters();
  if (!roles.empty() && !is_one_threshold) {
    auto starts = std::make_unique<CurveStarts>(std::move(roles), sample_, linear_parts_, transform,
                                                model.centring);
    curve_starts_ = starts.get();
    sources_.push_back(std::move(starts));
  }
  for (LinearPart& part : linear_parts_) {
    if (!part.is_concave() || !is_nonlinear)
      sources_.push_back(std::make_unique<SubsetStarts>(part));
  }
  add_shape_starts(covered, solver, transform);
}

/// A lone scale follows from the curve, unless its family has an edge in it.
void ModelStarts::add_shape_starts(const std::vector<std::uint32_t>& covered, const Solver& solver,
                                   const model::Transform& transform) {
  std::vector<std::uint32_t> rest = movable_parameters(solver, transform);
  std::erase_if(rest, [&](std::uint32_t i) { return std::ranges::count(covered, i) > 0; });
  const auto is_scale = [&](std::uint32_t i) {
    const compiler::Parameter& parameter = transform.parameters()[i];
    return parameter.is_argument && parameter.bounds.lower == 0 &&
           parameter.bounds.upper == infinity && parameter.bound_meanings.empty();
  };
  if (!covered.empty() && std::ranges::count_if(rest, is_scale) == 1) std::erase_if(rest, is_scale);
  if (rest.empty()) return;
  auto starts = std::make_unique<ShapeStarts>(rest, transform, !sources_.empty());
  if (row_values_ == nullptr) starts->take_as_series();
  sources_.push_back(std::move(starts));
}

bool ModelStarts::is_linear(std::uint32_t parameter) const {
  return std::ranges::count(linear_, parameter) > 0;
}

void ModelStarts::load(std::span<const double> first) {
  sample_.load();
  for (LinearPart& part : linear_parts_) part.load(first);
}

std::vector<double> ModelStarts::own_start() {
  std::vector<double> start(structure_.model.own_start.size());
  if (own_start_ != nullptr) own_start_->run();
  for (std::size_t i = 0; i < start.size(); ++i) start[i] = own_start_->number(i);
  return start;
}

std::vector<double> ModelStarts::row_values(std::span<const double> parameters) {
  if (structure_.model.marginal || row_values_ == nullptr) return {};
  sample_.set_parameters(parameters);
  row_values_->run();
  return {row_values_->result(0), row_values_->result(0) + sample_.rows()};
}

}  // namespace thetahat::solve
