// `[predict]`, and a method's `tune`.
#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/experiment/keys.hpp"
#include "input/experiment/sections.hpp"

namespace thetahat::experiment {
namespace {

constexpr std::size_t most_candidates = 1000;

std::size_t read_folds(const Setting& setting) {
  if (setting.kind != Setting::Kind::text) return as_count(setting, 2, data::most_rows);
  if (setting.text != "rows") refuse(setting, R"(a number, or "rows" to leave one out)");
  return SIZE_MAX;
}

void require_loss(const Name& loss, const std::vector<Definition>& own) {
  std::vector<std::string> names(built_in_losses.begin(), built_in_losses.end());
  for (const Definition& definition : own) names.push_back(definition.name.text);
  if (std::ranges::count(names, loss.text) > 0) return;
  throw InputError(loss.where, fmt::format("there is no loss '{}'", loss.text),
                   text::suggest(loss.text, names));
}

void refuse_two_origins(const Setting& table) {
  const Setting* origin = nullptr;
  for (const char* key : {"file", "columns", "rows", "folds"}) {
    const Setting* entry = table.find(key);
    if (entry == nullptr) continue;
    if (origin != nullptr) {
      throw InputError(
          entry->key.where, fmt::format("'{}' cannot go with '{}'", key, origin->key.text),
          "the rows to predict come from just one of 'file', 'columns', 'rows' and 'folds'");
    }
    origin = entry;
  }
}

}  // namespace

PredictEntry read_predict(const Setting& table) {
  check_keys(table, keys::predict);
  refuse_two_origins(table);
  PredictEntry predict{.target = as_name(required_entry(table, "target"))};
  if (const Setting* losses = table.find("losses")) {
    for (const Setting& item : items_of(*losses)) predict.losses.push_back(as_name(item));
    refuse_repeats(predict.losses, "loss");
  }
  if (const Setting* file = table.find("file")) predict.file = as_nonempty_text(*file);
  predict.format = read_file_format(table);
  if (const Setting* columns = table.find("columns"))
    predict.columns = read_inline_columns(*columns);
  if (const Setting* rows = table.find("rows")) predict.rows = as_expression(*rows);
  if (const Setting* folds = table.find("folds")) predict.folds = read_folds(*folds);
  const Setting* given = table.find(predict.file ? "file" : "columns");
  predict.where = given != nullptr ? given->where : table.where;
  return predict;
}

Tuning read_tuning(const Setting& table) {
  Tuning tuning{.loss = {"squared", table.where}};
  Setting grid = table;
  grid.children.clear();
  for (const Setting& entry : entries_of(table)) {
    if (entry.key.text == "folds") {
      tuning.folds = read_folds(entry);
    } else if (entry.key.text == "loss") {
      tuning.loss = as_name(entry);
    } else {
      grid.children.push_back(entry);
    }
  }
  tuning.grid = read_grid(grid, 1);
  std::size_t candidates = 1;
  for (const Factor& factor : tuning.grid) candidates *= factor.levels.size();
  if (tuning.grid.empty() || candidates > most_candidates) {
    throw InputError(table.where, "'tune' needs from 1 to 1,000 values to choose among",
                     R"(write { lambda = [0.01, 0.1, 1], folds = 10, loss = "squared" })");
  }
  return tuning;
}

void check_prediction(const Experiment& experiment) {
  for (const MethodEntry& method : experiment.methods) {
    if (!method.tune) continue;
    require_loss(method.tune->loss, experiment.losses);
    if (!experiment.predict) {
      throw InputError(method.tune->grid[0].name.where,
                       "'tune' has nothing to score its choices against",
                       "add [predict] with a 'target'");
    }
    if (is_bootstrap(method.interval)) {
      throw InputError(method.interval_where,
                       "a bootstrap would not repeat the tuning, and so be too narrow",
                       "fix the tuned value, or remove 'interval'");
    }
  }
  if (!experiment.predict) return;
  for (const Name& loss : experiment.predict->losses) require_loss(loss, experiment.losses);
  for (const DataSource& source : experiment.sources) {
    if (!experiment.predict->rows || source.rows) continue;
    throw InputError(experiment.predict->rows->where,
                     "fresh rows need data that are wholly simulated",
                     "predict on a 'file', or by 'folds'");
  }
}

}  // namespace thetahat::experiment
