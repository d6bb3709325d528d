// A model's nodes as functions of the *standard* variables z (see Modes), whose values are columns
// that the integrator writes. In those terms a variance of 0 is nothing special.
#pragma once
#include <map>

#include "inference/marginal/integrator.hpp"

namespace thetahat::marginal {

class StandardVariables {
 public:
  /// How many parameters the rows' evaluator needs beyond the model's.
  static std::size_t further_parameters(const model::MarginalModel& model) {
    return model.variables.size() + model.classes.size() + 1;
  }

  explicit StandardVariables(const Workspace& space);

  /// For the rows' evaluator. A derivative by `leaf(k)` is each row's by its own variable k.
  Nodes on_rows(NodeSpan nodes);
  Node leaf(std::size_t k) const {
    return space_.graph.parameter(space_.marginal.first_variable + k);
  }
  /// A column that the caller may write before any evaluation, and that has no derivatives.
  graph::RowCopy::OwnColumn add_column();

  /// Gives each row its level's values.
  void set(const SystemLayout& layout, const double* effects);
  /// The inverse: adds each row's value of variable k to its level's.
  void add_to_levels(const SystemLayout& layout, std::size_t k, const double* rows,
                     double* effects) const;
  double* class_column(std::size_t which) {
    return columns_[space_.marginal.variables.size() + which].values;
  }

 private:
  Node standardised(Node node);
  Node root_entry(std::size_t grouping, std::size_t i, std::size_t j);

  Workspace space_;
  std::vector<graph::RowCopy::OwnColumn> columns_;  ///< the variables', then the classes'
  std::map<std::pair<std::size_t, std::size_t>, Node>
      roots_;  ///< by grouping and place in its triangle
};

/// Sets each row of each group to that group's value, where those are `stride` apart.
void spread_over_groups(const Levels& levels, const double* values, std::size_t stride,
                        double* rows);
double sum_over_group(const Levels& levels, std::size_t group, const double* rows);

}  // namespace thetahat::marginal
