#include "report/tables/covariance_table.hpp"

#include <algorithm>

#include "report/fit_reader.hpp"
#include "report/tables/results_table.hpp"

namespace thetahat::report {
namespace {

/// They come first among the estimands.
std::size_t parameter_count(const store::Cell& cell) {
  return std::ranges::count(cell.estimands, true, &store::EstimandEntry::is_parameter);
}

}  // namespace

bool has_covariances(const store::Catalogue& catalogue, std::size_t most_parameters) {
  const auto has_one = [&](const store::Cell& cell) {
    return parameter_count(cell) > 0 && parameter_count(cell) <= most_parameters;
  };
  return catalogue.replications == 1 &&
         std::ranges::any_of(catalogue.scenarios, [&](const store::ScenarioEntry& scenario) {
           return std::ranges::any_of(scenario.cells, has_one);
         });
}

void write_covariances(const store::Store& store, const store::Catalogue& catalogue,
                       std::size_t most_parameters, OutputFolder& output,
                       const std::string& digest) {
  ResultsTable table(output.stage(covariance_file, digest), catalogue,
                     {"method", "first", "second", "covariance"});
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    table.start_scenario(scenario);
    for (const store::Cell& cell : catalogue.scenarios[scenario].cells) {
      const std::size_t count = parameter_count(cell);
      if (count > most_parameters) continue;
      FitReader reader(store, cell, 1);
      const std::span<const double> triangle =
          reader.next().attachment(store::covariance_attachment);
      if (triangle.size() != count * (count + 1) / 2) continue;
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < count; ++j) {
          const auto [low, high] = std::minmax(i, j);
          CsvCells& row = table.start_row().text(cell.method);
          row.text(cell.estimands[i].name).text(cell.estimands[j].name);
          row.number(triangle[high * (high + 1) / 2 + low]);
          table.end_row();
        }
      }
    }
  }
  table.finish();
}

}  // namespace thetahat::report
