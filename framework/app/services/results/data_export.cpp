#include "app/services/results/data_export.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/tables/results_table.hpp"
#include "study/scenario/data_sets.hpp"

namespace thetahat::services {
namespace {

/// A column of the data, an element of an array column, or a drawn number.
struct Field {
  std::string name;
  std::size_t slot;
  const std::vector<std::string>* labels;  ///< null for numbers
};

/// The given columns, then what is made, in the order of its statements. The column of `by` is
/// among the scenario's own.
std::vector<Field> fields_of(const scenario::ScenarioData& data) {
  std::vector<Field> fields;
  const std::optional<Name>& by = data.source().by;
  for (std::size_t slot = 0; slot < data.table().columns().size(); ++slot) {
    const data::Column& column = data.table().columns()[slot];
    if (by && by->text == column.name) continue;
    const bool has_labels =
        column.is_text && slot != scenario::Population::cluster_column(data.table());
    fields.push_back({column.name, slot, has_labels ? &column.levels : nullptr});
  }
  for (const auto& [name, made] : data.made()) {
    std::size_t slot = made.first_slot;
    for (const std::string& element : element_names(name, made.value.shape)) {
      fields.push_back({element, slot++, made.value.text ? &made.value.text->labels : nullptr});
    }
  }
  std::ranges::sort(fields, {}, &Field::slot);
  return fields;
}

/// The names of every scenario's fields, as sources and the sizes of arrays may differ.
std::vector<std::string> field_names(const plan::Plan& plan) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (std::size_t scenario = 0; scenario < plan.catalogue().scenarios.size(); ++scenario) {
    for (const Field& field : fields_of(plan.compile(scenario).data)) {
      if (seen.insert(field.name).second) names.push_back(field.name);
    }
  }
  return names;
}

std::vector<std::string> headings_for(const std::vector<std::string>& names) {
  std::vector<std::string> headings{"replication", "row"};
  std::set<std::string> taken{"scenario", "data", "replication", "row"};
  for (std::string name : names) {
    while (!taken.insert(name).second) name.insert(0, "column.");
    headings.push_back(name);
  }
  return headings;
}

/// Where a column of data.csv comes from in one scenario. By default it is empty.
struct Source {
  const double* values = nullptr;
  bool is_shared = false;  ///< by all rows
  const std::vector<std::string>* labels = nullptr;

  void write(std::size_t row, report::CsvCells& cells) const {
    const double value = values == nullptr ? not_a_number : values[is_shared ? 0 : row];
    const bool has_label = labels != nullptr && value >= 0 && value < std::ssize(*labels) &&
                           value == std::floor(value);
    has_label ? cells.text((*labels)[static_cast<std::size_t>(value)]) : cells.number(value);
  }
};

void write_scenario(report::ResultsTable& table, const std::vector<std::string>& names,
                    const scenario::ScenarioData& data, std::uint64_t replications) {
  const std::vector<Field> fields = fields_of(data);
  scenario::Slots slots;
  for (const Field& field : fields) slots.insert(field.slot);
  scenario::DataGenerator generator(data, slots);
  const RowList all_rows(data.rows());
  graph::RowSelection kept(generator.data(), row_choice(data, slots, all_rows));

  std::map<std::string_view, Source> by_name;
  for (const auto& [name, slot, labels] : fields) {
    by_name[name] = {kept.data().columns[slot], !data.slots()[slot]->is_vector(), labels};
  }
  std::vector<Source> sources;
  sources.reserve(names.size());
  for (const std::string& name : names) sources.push_back(by_name[name]);

  for (std::uint64_t replication = 0; replication < replications; ++replication) {
    generator.generate(replication);
    kept.load();
    for (std::size_t row = 0; row < kept.data().rows; ++row) {
      report::CsvCells& cells = table.start_row().count(replication + 1).count(row);
      for (const Source& source : sources) source.write(row, cells);
      table.end_row();
    }
  }
}

}  // namespace

void export_data(const plan::Plan& plan, const store::Catalogue& catalogue,
                 const std::filesystem::path& file) {
  const std::vector<std::string> names = field_names(plan);
  report::ResultsTable table(file, catalogue, headings_for(names));
  for (std::size_t scenario = 0; scenario < catalogue.scenarios.size(); ++scenario) {
    table.start_scenario(scenario);
    write_scenario(table, names, plan.compile(scenario).data, catalogue.replications_of(scenario));
  }
  table.finish();
}

}  // namespace thetahat::services
