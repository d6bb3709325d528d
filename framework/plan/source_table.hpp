// The columns that a data source is given, from a file or inline, with their levels in order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "numerics/hash.hpp"
#include "plan/row_list.hpp"
#include "plan/scenario_values.hpp"

namespace thetahat {

/// The levels of `data.levels`, with their numbers if all are numbers.
LevelsPointer listed_levels(const LevelOrder& order);

/// The distinct values, sorted, without NaN.
LevelsPointer levels_among(const double* values, const RowList& rows);

template <class Numbers>
std::string hash_numbers(const Numbers& numbers) {
  return hash_text(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof numbers[0]});
}

/// A source that is all simulated has no columns and no rows.
class SourceTable {
 public:
  /// Throws an InputError for a file that cannot be read. If the file lacks a column, the table
  /// has no rows, and the code that reads that name is refused when it is compiled.
  SourceTable(const Experiment& experiment, const DataSource& source, const Registry& registry);

  const DataSource& source() const { return *source_; }
  std::size_t rows() const { return table_.rows; }
  const std::vector<Column>& columns() const { return table_.columns; }
  std::optional<std::size_t> find(const std::string& name) const;
  /// For suggestions.
  std::vector<std::string> names() const;

  /// Null unless the user listed the column's levels.
  const LevelsPointer& listed(std::size_t column) const { return listed_[column]; }

  /// What code sees of a column on these rows: its levels are those listed, else those there.
  /// Throws an InputError for a value that is not listed, and for percentages or money.
  Value value(std::size_t column, const RowList& rows, Graph& graph) const;

  /// If `node` is a column of the file, throws an InputError for two spellings of one number in it.
  void check_factor(Node node) const;

  std::string describe_row(std::size_t row) const { return table_.describe_row(row); }
  /// A cell as result tables show it.
  std::string describe_cell(std::size_t column, double value) const;
  /// Of the column's values and levels, and of the lines that messages would quote.
  const std::string& hash(std::size_t column) const { return hashes_[column]; }

  /// Another file that goes with this source. It is read once for each set of columns.
  const Table& read_other(const std::filesystem::path& folder, const Name& file,
                          const FileFormat& format, const WantedColumns& wanted) const;

 private:
  Table read(const FileFormat& format) const;
  void add_days(const std::string& name, const Location& where);
  void check_factor(std::size_t column) const;
  void apply(const LevelOrder& order);
  void require_listed(std::size_t column, const RowList& rows) const;

  const DataSource* source_;
  std::filesystem::path folder_;
  WantedColumns wanted_;
  Table table_;
  std::vector<LevelsPointer> listed_;
  std::vector<std::string> hashes_;
  mutable std::set<std::size_t> checked_factors_;
  mutable std::map<std::vector<std::string>, Table> others_;
};

}  // namespace thetahat
