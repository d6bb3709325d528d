#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "report/tables/csv_file.hpp"
#include "study/store/catalogue.hpp"

namespace thetahat::report {

/// A CSV file whose rows start with their scenario: its number, data source and factor levels.
class ResultsTable {
 public:
  /// `columns` are the headings after the factors. The catalogue must outlive the table.
  ResultsTable(const std::filesystem::path& file, const store::Catalogue& catalogue,
               const std::vector<std::string>& columns);

  /// Scenarios count from 0 here, and from 1 in the file.
  void start_scenario(std::size_t scenario);

  /// A row that has the scenario's cells, for the caller to complete before `end_row`.
  CsvCells& start_row();
  void end_row() { file_.write(row_); }

  void finish() { file_.finish(); }

 private:
  const store::Catalogue& catalogue_;
  CsvFile file_;
  CsvCells scenario_;
  CsvCells row_;
};

}  // namespace thetahat::report
