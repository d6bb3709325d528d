// `where` and `by`: the rows of a table that each scenario has.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "study/scenario/source_table.hpp"

namespace thetahat::scenario {

struct RowGroup {
  std::string label;  ///< its level of `by`
  RowList rows;
  std::string hash;  ///< of which rows they are
};

using RowGroups = std::vector<std::shared_ptr<const RowGroup>>;

/// Gives the groups at one grid point after another, and reuses them while `where` means the same.
class RowGrouper {
 public:
  RowGrouper(const SourceTable& table, const loader::Registry& registry)
      : table_(table), registry_(registry) {}

  /// In the order of `by`'s levels, and none empty. Throws an InputError if no row is left.
  const RowGroups& at(const ScenarioValues& values);

  /// Those that `where` reads.
  const NameSet& values_read() const { return values_read_; }

 private:
  RowList rows_where(const language::Expression& condition, const ScenarioValues& values);
  RowGroups split(const RowList& rows, const Name& by) const;

  const SourceTable& table_;
  const loader::Registry& registry_;
  NameSet values_read_;
  std::map<std::string, RowGroups> by_values_;
};

/// Throws an InputError unless `condition` is one truth for each row. `code` is where it is
/// written.
Node as_condition(const compiler::Value& condition, const language::Expression& code);

/// Warns that `who` has lost rows for lack of a value in one of `columns`.
void warn_of_missing(const std::string& who, std::size_t dropped, std::size_t rows,
                     const std::vector<std::string>& columns);

}  // namespace thetahat::scenario
