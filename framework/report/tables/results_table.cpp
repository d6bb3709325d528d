#include "report/tables/results_table.hpp"

#include <set>

namespace thetahat::report {

ResultsTable::ResultsTable(const std::filesystem::path& file, const store::Catalogue& catalogue,
                           const std::vector<std::string>& columns)
    : catalogue_(catalogue), file_(file) {
  std::set<std::string> taken(columns.begin(), columns.end());
  taken.insert({"scenario", "data"});
  CsvCells header;
  header.text("scenario").text("data");
  for (std::string factor : catalogue.factors) {
    while (!taken.insert(factor).second) factor.insert(0, "grid.");
    header.text(factor);
  }
  for (const std::string& column : columns) header.text(column);
  file_.write(header);
}

void ResultsTable::start_scenario(std::size_t scenario) {
  const store::ScenarioEntry& entry = catalogue_.scenarios[scenario];
  scenario_.clear();
  scenario_.count(entry.place.value_or(scenario) + 1).text(entry.source);
  for (const std::string& level : entry.levels) scenario_.text(level);
}

CsvCells& ResultsTable::start_row() {
  row_.clear();
  return row_.cells(scenario_);
}

}  // namespace thetahat::report
