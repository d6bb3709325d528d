#include "study/plan/prediction/new_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors/input_error.hpp"
#include "base/numerics/hash.hpp"
#include "base/text/text.hpp"
#include "study/scenario/date_columns.hpp"
#include "study/scenario/factor_checks.hpp"

namespace thetahat::plan {
namespace {

constexpr double new_level_code = -1;

/// A slot's name, and the labels of the codes if the slot holds text.
struct SlotColumn {
  std::string name;
  std::vector<std::string> labels;
  bool is_days = false;  ///< whether the slot holds date(name)
};

SlotColumn describe_slot(const scenario::ScenarioData& data, std::size_t slot) {
  const std::vector<data::Column>& given = data.table().columns();
  if (slot < given.size() && !given[slot].days_of.empty()) return {given[slot].days_of, {}, true};
  if (slot < given.size()) return {given[slot].name, given[slot].levels};
  for (const auto& [name, made] : data.made()) {
    if (slot < made.first_slot || slot >= made.first_slot + made.value.nodes.size()) continue;
    return {element_names(name, made.value.shape)[slot - made.first_slot],
            made.value.text ? made.value.text->labels : std::vector<std::string>()};
  }
  return {};
}

/// Reads the table of rows to predict, and recodes its levels as the fitted rows code them.
class NewRowReader {
 public:
  NewRowReader(const PredictionTask& task, const scenario::Slots& slots)
      : task_(task), predict_(task.experiment.predict.value()), format_(predict_.format) {
    const experiment::DataSource& source = task.data.source();
    format_.encoding = source.format.encoding;
    format_.decimal = source.format.decimal;
    format_.missing = source.format.missing;
    if (std::ranges::count(format_.keys, "summary_rows", &Name::text) == 0)
      format_.keeps_summary_rows = source.format.keeps_summary_rows;
    for (const std::size_t slot : slots) {
      const SlotColumn column = describe_slot(task.data, slot);
      wanted_.required.push_back(column.name);
      if (!column.labels.empty()) format_.text.push_back(column.name);
    }
    if (source.by) wanted_.optional.push_back(source.by->text);
    if (source.weights) wanted_.optional.push_back(source.weights->text);
    table_ = predict_.file ? &task.data.table().read_other(task.experiment.folder, *predict_.file,
                                                           format_, wanted_)
             : predict_.columns ? &*predict_.columns
                                : &no_columns_;
  }

  std::size_t rows() const { return table_->rows; }

  const data::Column* find(const std::string& name) const {
    const auto found = std::ranges::find(table_->columns, name, &data::Column::name);
    return found == table_->columns.end() ? nullptr : &*found;
  }

  const data::Column& require(const std::string& name) const {
    if (const data::Column* column = find(name)) return *column;
    throw InputError(predict_.where,
                     fmt::format("the method '{}' needs the column '{}' in the rows to predict",
                                 task_.entry.name.text, name),
                     table_ == &no_columns_
                         ? "give [predict] a 'file', 'columns', 'rows' or 'folds'"
                         : text::suggest(name, table_->header));
  }

  static std::string cell(const data::Column& column, std::size_t row) {
    const double value = column.values[row];
    return column.is_text ? column.levels[static_cast<std::size_t>(value)]
                          : text::shortest(value + 0.0);
  }

  numerics::Buffer recoded(std::size_t slot, const RowList& used, bool takes_new_levels) const {
    const SlotColumn fitted = describe_slot(task_.data, slot);
    const data::Column& column = require(fitted.name);
    if (fitted.is_days)
      return scenario::days_column(*table_, column, predict_.where, "the rows to predict").values;
    const compiler::LevelsPointer seen = task_.scope.levels_seen(slot);
    numerics::Buffer values = column.values;
    if (!seen && !column.is_text) return values;
    check_factor(column);
    std::map<std::string_view, double> codes;
    for (const std::string& label : fitted.labels) codes.emplace(label, codes.size());
    const std::set<std::string_view> allowed =
        seen ? std::set<std::string_view>(seen->labels.begin(), seen->labels.end())
             : std::set<std::string_view>();
    for (std::size_t i = 0; i < used.size(); ++i) {
      if (std::isnan(values[used[i]])) continue;
      const std::string label = cell(column, used[i]);
      if (!allowed.contains(label) && (!takes_new_levels || (codes.empty() && column.is_text)))
        refuse_level(column, used[i], seen);
      if (!codes.empty())
        values[used[i]] = codes.contains(label) ? codes.at(label) : new_level_code;
    }
    return values;
  }

 private:
  void check_factor(const data::Column& column) const {
    if (!predict_.file) return;
    const Name& file = *predict_.file;
    scenario::refuse_two_spellings(column, file, [&] {
      data::FileFormat format = format_;
      format.text.push_back(column.name);
      return read_table(task_.experiment.folder / file.text, file.where, format, wanted_);
    });
  }

  [[noreturn]] void refuse_level(const data::Column& column, std::size_t row,
                                 const compiler::LevelsPointer& seen) const {
    throw InputError(
        predict_.where,
        fmt::format("'{}' is '{}' on {} of the rows to predict, which the method '{}' never saw",
                    column.name, cell(column, row), table_->describe_row(row),
                    task_.entry.name.text),
        seen ? text::suggest(cell(column, row), seen->labels) : "it was fitted to numbers");
  }

  const PredictionTask& task_;
  const experiment::PredictEntry& predict_;
  data::FileFormat format_;
  data::WantedColumns wanted_;
  const data::Table no_columns_{.rows = 1};
  const data::Table* table_;
};

/// Drops the rows that miss one of the slots, with a warning.
void keep_complete(RowList& rows, const scenario::Slots& slots, const NewRows& loaded,
                   const PredictionTask& task, const std::string& doing) {
  const std::size_t all = rows.size();
  std::vector<std::string> lacking;
  for (const std::size_t slot : slots) {
    const std::size_t before = rows.size();
    rows.keep_if([&](std::size_t row) { return !std::isnan(loaded.columns[slot][row]); });
    if (rows.size() < before) lacking.push_back(describe_slot(task.data, slot).name);
  }
  scenario::warn_of_missing(doing + " '" + task.entry.name.text + "'", all - rows.size(), all,
                            lacking);
}

}  // namespace

NewRows load_new_rows(const SlotsNeeded& needed, const PredictionTask& task) {
  const experiment::PredictEntry& predict = task.experiment.predict.value();
  const experiment::DataSource& source = task.data.source();
  const scenario::Slots& covariates = needed.covariates;
  scenario::Slots truths = needed.truths;
  if (predict.losses.empty() || !(predict.file || predict.columns)) truths.clear();
  scenario::Slots slots = covariates;
  slots.insert(truths.begin(), truths.end());

  const NewRowReader reader(task, slots);
  RowList rows(reader.rows());
  for (const std::size_t slot : slots) reader.require(describe_slot(task.data, slot).name);
  if (const data::Column* group = source.by ? reader.find(source.by->text) : nullptr) {
    rows.keep_if([&](std::size_t row) {
      return !std::isnan(group->values[row]) &&
             NewRowReader::cell(*group, row) == task.data.group();
    });
  }
  NewRows loaded{.columns = std::vector<numerics::Buffer>(task.data.slots().size()),
                 .weights = std::vector<double>(reader.rows())};
  for (const std::size_t slot : slots)
    loaded.columns[slot] = reader.recoded(slot, rows, needed.groupings.contains(slot));

  keep_complete(rows, covariates, loaded, task, "the prediction of");
  for (std::size_t i = 0; i < rows.size(); ++i) loaded.rows.push_back(rows[i]);
  keep_complete(rows, truths, loaded, task, "the risk of");
  const data::Column* weights = source.weights ? reader.find(source.weights->text) : nullptr;
  for (std::size_t i = 0; i < rows.size() && !truths.empty(); ++i) {
    const double weight = loaded.weights[rows[i]] =
        weights != nullptr ? weights->values[rows[i]] : 1;
    if (weights == nullptr || (!weights->is_text && weight >= 0 && weight < infinity)) continue;
    throw InputError(predict.where,
                     fmt::format("'{}' must be 0 or more in every row to predict", weights->name));
  }

  loaded.hash = scenario::hash_numbers(loaded.rows) + scenario::hash_numbers(loaded.weights);
  for (const std::size_t slot : slots) loaded.hash += scenario::hash_numbers(loaded.columns[slot]);
  return loaded;
}

}  // namespace thetahat::plan
