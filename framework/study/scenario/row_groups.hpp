// `where` and `by`: the rows of a table that each scenario has. A row of weight 0 is in none.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "modelling/graph/missing.hpp"
#include "study/scenario/source_table.hpp"

namespace thetahat::scenario {

struct RowGroup {
  std::string label;  ///< the group's level of `by`
  RowList rows;
  std::string hash;  ///< of `rows`
};

using RowGroups = std::vector<std::shared_ptr<const RowGroup>>;

/// Finds the groups at each grid point. Points that give `where` the same inputs share the groups.
class RowGrouper {
 public:
  RowGrouper(const SourceTable& table, const loader::Registry& registry)
      : table_(table), registry_(registry) {}

  /// The nonempty groups, in the order of `by`'s levels. Throws an InputError if no row is left.
  const RowGroups& at(const ScenarioValues& values);

  /// The constants and factors that `where` reads.
  const NameSet& values_read() const { return values_read_; }

 private:
  /// The place of the given column of weights, unless there is none or it has only zeros.
  std::optional<std::size_t> weights() const;
  RowList weighted_rows() const;
  RowList rows_where(const language::Expression& condition, const ScenarioValues& values);
  RowGroups split(const RowList& rows, const Name& by) const;

  const SourceTable& table_;
  const loader::Registry& registry_;
  NameSet values_read_;
  std::map<std::string, RowGroups> by_values_;
};

/// The compiled `where` as a logical column, in which NaN and missing count as false. Throws an
/// InputError at `code` if `condition` is an array.
Node as_condition(const compiler::Value& condition, const language::Expression& code,
                  const graph::MayMiss& may_miss);

/// Warns that `who` has lost rows for lack of a value in one of `columns`.
void warn_of_missing(const std::string& who, std::size_t dropped, std::size_t rows,
                     const std::vector<std::string>& columns);

}  // namespace thetahat::scenario
