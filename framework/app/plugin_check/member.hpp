// One member of a plugin's family, whose formulas can be evaluated at numbers.
#pragma once

#include <string>
#include <vector>

#include "app/plugin_check/family_arguments.hpp"
#include "modelling/distributions/distribution.hpp"
#include "modelling/graph/evaluate/evaluator.hpp"

namespace thetahat::plugin_check {

/// A *point* has the elements of the arguments, and then those of an outcome. In formulas they are
/// the evaluator's parameters, but for whole-number arguments, which are constants.
class Member {
 public:
  static constexpr std::size_t most_rows = 50'000;

  /// With the arguments all[variant].
  Member(const th_distribution& family, const std::vector<Arguments>& all, std::size_t variant);

  const th_distribution& family() const { return family_; }

  /// Such as "gamma(2.5, 1.4)".
  const std::string& label() const { return label_; }
  bool defines(std::string_view formula_id) const;

  const distributions::Distribution& distribution() const { return *distribution_; }
  const Numbers& arguments() const { return arguments_; }
  /// The arguments of the next variant.
  const Numbers& rival_arguments() const { return rival_; }
  const Nodes& outcome() const { return outcome_; }

  Numbers point(const Numbers& outcome) const;
  void set(const Numbers& point);
  /// Runs a tape of `evaluator()`, and gives its first result.
  double at(graph::Tape& tape, const Numbers& point);
  /// The values of nodes that are single numbers and do not depend on the outcome.
  Numbers values(const Nodes& nodes);

  /// Makes the data set's rows these points.
  void set_rows(const std::vector<Numbers>& points);
  void set_row_count(std::size_t rows);
  /// The column that has this element of each row's point.
  Node column(std::size_t element) { return graph_.column(element); }
  Nodes outcome_columns();

  Graph& graph() { return graph_; }
  graph::Evaluator& evaluator() { return evaluator_; }

 private:
  const th_distribution& family_;
  Numbers arguments_, rival_;
  std::string label_;
  Graph graph_;
  std::vector<numerics::Buffer> columns_;
  graph::DataSet data_;
  graph::Evaluator evaluator_;
  distributions::DistributionPointer distribution_;
  Nodes outcome_;
};

/// Throws a CheckFailure unless the two are equal, or within `tolerance`. It reads "`what` is
/// `found`, but `source` gives `expected`".
void require_close(double found, double expected, double tolerance, const std::string& what,
                   std::string_view source);

/// "0.25" or "[0.25, 0.75]", to six digits.
std::string describe_numbers(const Numbers& numbers);

}  // namespace thetahat::plugin_check
