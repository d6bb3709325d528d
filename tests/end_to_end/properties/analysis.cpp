#include "end_to_end/properties/analysis.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace thetahat::testing {
namespace {

constexpr std::size_t fitted_row_count = 60;
constexpr std::size_t new_row_count = 2;

std::string lines_of(const Keys& keys) {
  std::string text;
  for (const auto& [key, value] : keys) text += fmt::format("{} = {}\n", key, value);
  return text;
}

/// The `id` of each `row` of predictions.csv, which counts the rows that a method keeps.
Strings predicted_ids(const Analysis& analysis) {
  Strings ids;
  for (const Record& row : analysis.design.folds.empty() ? analysis.new_rows : analysis.rows) {
    if (row.at("id") != no_id) ids.push_back(row.at("id"));
  }
  return ids;
}

std::string label_of(const std::string& table, const Record& line) {
  static const Strings columns{"method", "estimand", "first", "second", "row", "outcome", "loss"};
  std::string label = table;
  for (const std::string& column : columns) {
    if (const auto cell = line.find(column); cell != line.end()) label += " " + cell->second;
  }
  return label;
}

}  // namespace

Analysis::Analysis(ModelKind model_kind, Design chosen_design)
    : kind(std::move(model_kind)),
      design(std::move(chosen_design)),
      rows(random_rows(fitted_row_count, 0)),
      new_rows(random_rows(new_row_count, 1)) {
  for (const auto& [key, value] : estimands_of_the_data()) {
    const bool states_its_error = value.starts_with('{');
    if (!states_its_error || !kind.has(posterior)) kind.method.emplace(key, value);
  }
  for (const Variant& variant : testing::variants()) {
    if (!kind.has(variant.needs) || (kind.has(slow) && variant.resamples())) continue;
    if (variant.takes_weights_and_clusters() || design.data.empty()) variants.push_back(variant);
  }
  // Cross-validation is dear, and its fits are the same under every variant.
  if (!design.folds.empty() && kind.has(predictions)) variants.resize(1);
}

std::string Analysis::toml() const {
  std::string text = fmt::format("level = {}\n[data]\nfile = 'rows.csv'\n{}", analysis_level,
                                 lines_of(design.data));
  if (kind.has(predictions)) {
    text += fmt::format("[predict]\ntarget = '{}'\nlosses = ['{}']\n{}\n", kind.target, kind.loss,
                        design.folds.empty() ? "file = 'new.csv'" : "folds = " + design.folds);
  }
  for (const Variant& variant : variants) {
    Keys keys = variant.method;
    keys.insert(kind.method.begin(), kind.method.end());
    keys.emplace("name", "'" + variant.name + "'");
    text += "[[method]]\n" + lines_of(keys);
  }
  return text;
}

Trial Analysis::run() const {
  return Trial(toml(), {{"rows.csv", csv_of(rows)}, {"new.csv", csv_of(new_rows)}},
               {"--jobs", "1"});
}

Results results_of(const Analysis& analysis, const Trial& trial) {
  if (trial.outcome.status != 0) throw std::runtime_error(trial.outcome.err + trial.outcome.out);
  const Strings ids = predicted_ids(analysis);
  Results results;
  for (const std::string table : {"fits", "estimates", "covariance", "predictions", "risk"}) {
    for (Record& line : read_records(trial.results() / (table + ".csv"))) {
      if (line.contains("part") && line.at("part") == "other") continue;
      if (table == "fits" && line.at("status") != "ok")
        throw std::runtime_error(line.at("method") + ": " + line.at("message"));
      if (table == "predictions") line["row"] = ids.at(std::stoul(line.at("row")));
      if (analysis.restore) analysis.restore(table, line);
      const std::string label = label_of(table, line);
      results[label] = {table, std::move(line)};
    }
  }
  return results;
}

const Results& unchanged_results(const ModelKind& kind, const Design& design) {
  static std::map<std::string, Results> known;
  const std::string key = kind.name + " " + design.name;
  if (!known.contains(key)) known[key] = results_of(Analysis(kind, design));
  return known.at(key);
}

}  // namespace thetahat::testing
