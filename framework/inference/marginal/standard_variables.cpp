#include "inference/marginal/standard_variables.hpp"

#include <algorithm>

#include "modelling/distributions/triangle.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::marginal {
namespace {

/// A pivot is at least this part of its variance, and this much, so that its root has derivatives.
constexpr double least_pivot_share = 1e-14, least_pivot = 1e-200;
/// One below minus this part shows a matrix that is no covariance.
constexpr double negative_pivot = 1e-7;

}  // namespace

StandardVariables::StandardVariables(const Workspace& space) : space_(space) {
  for (std::size_t k = 0; k < space.marginal.variables.size(); ++k) {
    const auto [column, values] = space.rows.add_column();
    columns_.push_back({refined(leaf(k), column), values});
  }
  for (std::size_t k = 0; k < space.marginal.classes.size(); ++k) columns_.push_back(add_column());
}

/// What reads a column is otherwise computed only once for a data set. Adding a parameter, which
/// stays 0, makes it part of each evaluation.
graph::RowCopy::OwnColumn StandardVariables::add_column() {
  const auto [column, values] = space_.rows.add_column();
  return {frozen(column + leaf(further_parameters(space_.marginal) - 1)), values};
}

/// Cholesky's method, as formulas.
Node StandardVariables::root_entry(std::size_t grouping, std::size_t i, std::size_t j) {
  using distributions::triangle_place;
  const auto key = std::pair(grouping, triangle_place(i, j));
  if (const auto known = roots_.find(key); known != roots_.end()) return known->second;
  const model::Grouping& own = space_.marginal.groupings[grouping];
  const Node given = standardised(own.covariance[key.second]);
  Node left = given;
  for (std::size_t k = 0; k < j; ++k) {
    const Node a = root_entry(grouping, i, k), b = root_entry(grouping, j, k);
    if (!a->is_constant(0) && !b->is_constant(0)) left = left - a * b;
  }
  if (i != j) return roots_[key] = left->is_constant(0) ? left : left / root_entry(grouping, j, j);
  bool is_alone = true;
  for (std::size_t k = 0; k < own.width; ++k)
    is_alone = is_alone && (k == i || own.covariance[triangle_place(i, k)]->is_constant(0));
  if (is_alone && given->is(numerics::Operation::multiply) && given->inputs[0] == given->inputs[1])
    return roots_[key] = given->inputs[0];
  return roots_[key] = select(less(left, -negative_pivot * given), not_a_number,
                              sqrt(larger(left, least_pivot_share * given + least_pivot)));
}

Node StandardVariables::standardised(Node node) {
  const model::MarginalModel& model = space_.marginal;
  return graph::substitute({&node, 1}, [&](Node part) {
    const auto latent = std::ranges::find(model.classes, part, &model::LatentClass::column);
    if (latent != model.classes.end())
      return leaf(model.variables.size() + (latent - model.classes.begin()));
    if (part->kind != graph::Kind::parameter || part->index < model.first_variable) return Node();
    const std::size_t k = part->index - model.first_variable;
    const std::size_t t = model.variables[k].grouping, first = model.groupings[t].first_variable;
    Node sum = space_.graph.constant(0);
    for (std::size_t l = first; l <= k; ++l) {
      const Node factor = root_entry(t, k - first, l - first);
      if (!factor->is_constant(0)) sum = sum + factor * leaf(l);
    }
    return sum;
  })[0];
}

Nodes StandardVariables::on_rows(NodeSpan nodes) {
  Nodes standard;
  for (const Node node : nodes) standard.push_back(standardised(node));
  return model::with_linear_nodes(
      graph::substitute(space_.rows.copied(standard), [this](Node part) {
        const bool is_own =
            part->kind == graph::Kind::parameter && part->index >= space_.marginal.first_variable;
        return is_own ? columns_[part->index - space_.marginal.first_variable].node : Node();
      }));
}

void StandardVariables::set(const SystemLayout& layout, const double* effects) {
  const Levels& levels = space_.levels;
  for (std::size_t k = 0; k < space_.marginal.variables.size(); ++k) {
    const std::size_t t = space_.marginal.variables[k].grouping;
    const model::Grouping& grouping = space_.marginal.groupings[t];
    const double* const own = effects + layout.first_effect(t) + (k - grouping.first_variable);
    if (t == levels.primary()) spread_over_groups(levels, own, grouping.width, columns_[k].values);
    for (std::size_t row = 0; t != levels.primary() && row < levels.rows().size(); ++row)
      columns_[k].values[row] = own[levels.codes(t)[row] * grouping.width];
  }
}

void StandardVariables::add_to_levels(const SystemLayout& layout, std::size_t k, const double* rows,
                                      double* effects) const {
  const Levels& levels = space_.levels;
  const std::size_t t = space_.marginal.variables[k].grouping;
  const model::Grouping& grouping = space_.marginal.groupings[t];
  double* const own = effects + layout.first_effect(t) + (k - grouping.first_variable);
  for (std::size_t g = 0; t == levels.primary() && g < levels.group_count(); ++g)
    own[g * grouping.width] += sum_over_group(levels, g, rows);
  for (std::size_t row = 0; t != levels.primary() && row < levels.rows().size(); ++row)
    own[levels.codes(t)[row] * grouping.width] += rows[row];
}

void spread_over_groups(const Levels& levels, const double* values, std::size_t stride,
                        double* rows) {
  const std::uint32_t* const starts = levels.group_starts().data();
  for (std::size_t g = 0; g < levels.group_count(); ++g) {
    const double value = values[g * stride];
    std::size_t row = starts[g];
    for (; row + 4 <= starts[g + 1]; row += 4)
      rows[row] = rows[row + 1] = rows[row + 2] = rows[row + 3] = value;
    for (; row < starts[g + 1]; ++row) rows[row] = value;
  }
}

double sum_over_group(const Levels& levels, std::size_t group, const double* rows) {
  const std::size_t end = levels.group_starts()[group + 1];
  std::size_t row = levels.group_starts()[group];
  double sums[4] = {};
  for (; row + 4 <= end; row += 4) {
    for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += rows[row + lane];
  }
  for (; row < end; ++row) sums[0] += rows[row];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

}  // namespace thetahat::marginal
