// The columns that a data source is given, from a file or inline, with their levels in order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/numerics/hash.hpp"
#include "modelling/graph/evaluate/row_list.hpp"
#include "study/scenario/scenario_values.hpp"

namespace thetahat::scenario {

/// The levels of `data.levels`, with their numbers if all are numbers.
compiler::LevelsPointer listed_levels(const experiment::LevelOrder& order);

/// The levels that the source lists for `name`, or null.
compiler::LevelsPointer listed_levels(const experiment::DataSource& source,
                                      const std::string& name);

/// The distinct values, sorted, without NaN.
compiler::LevelsPointer levels_among(const double* values, const RowList& rows);

/// A missing value counts as whole.
bool are_all_whole(std::span<const double> values);

template <class Numbers>
std::string hash_numbers(const Numbers& numbers) {
  return numerics::hash_text(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof numbers[0]});
}

/// The table of a source that is wholly simulated has no columns and no rows.
class SourceTable {
 public:
  /// Throws an InputError for a file that cannot be read. If the file lacks a column, the table
  /// has no rows, and the code that reads that name is refused when it is compiled.
  SourceTable(const experiment::Experiment& experiment, const experiment::DataSource& source,
              const loader::Registry& registry);

  const experiment::DataSource& source() const { return *source_; }
  std::size_t rows() const { return table_.rows; }
  const std::vector<data::Column>& columns() const { return table_.columns; }
  std::optional<std::size_t> find(const std::string& name) const;
  /// Every name in the header, read or not, for suggestions in messages.
  std::vector<std::string> names() const;

  bool has_missing_values(std::size_t column) const { return has_missing_values_[column]; }
  /// Null unless the user listed the column's levels.
  const compiler::LevelsPointer& listed(std::size_t column) const { return listed_[column]; }

  /// A column as code sees it. Its levels are the listed ones, or else those that occur in `rows`.
  /// Throws an InputError for a value that is not listed, and for percentages or money.
  compiler::Value value(std::size_t column, const RowList& rows, Graph& graph) const;

  /// If `node` is a column of the file, throws an InputError for two spellings of one number in it.
  void check_factor(Node node) const;

  std::string describe_row(std::size_t row) const { return table_.describe_row(row); }
  /// A cell as result tables show it.
  std::string describe_cell(std::size_t column, double value) const;
  /// A hash of the column's name, values and levels, and of the line numbers that messages quote.
  const std::string& hash(std::size_t column) const { return hashes_[column]; }

  /// Reads a file that goes with this source, such as `[predict]`'s, once for each set of columns.
  const data::Table& read_other(const std::filesystem::path& folder, const Name& file,
                                const data::FileFormat& format,
                                const data::WantedColumns& wanted) const;

 private:
  data::Table read(const data::FileFormat& format) const;
  void read_file(const NameSet& possible_labels);
  void add_days(const std::string& name, const Location& where);
  void check_factor(std::size_t column) const;
  void apply(const experiment::LevelOrder& order);
  void require_listed(std::size_t column, const RowList& rows) const;

  const experiment::DataSource* source_;
  std::filesystem::path folder_;
  data::WantedColumns wanted_;
  data::Table table_;
  std::vector<compiler::LevelsPointer> listed_;
  std::vector<std::string> hashes_;
  std::vector<bool> has_missing_values_;
  mutable std::set<std::size_t> checked_factors_;
  mutable std::map<std::vector<std::string>, data::Table> others_;
};

}  // namespace thetahat::scenario
