#include "study/store/catalogue_rows.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"

namespace thetahat::store {

using nlohmann::json;

// nlohmann-json finds these by their arguments' namespace, so they cannot be in an unnamed one.

static void to_json(json& row, const EstimandEntry& estimand) {
  row["name"] = estimand.name;
  row["null"] = text::shortest(estimand.null_value);  // as text, since JSON has no infinity
  row["has_interval"] = estimand.has_interval;
  row["has_fixed_truth"] = estimand.has_fixed_truth;
  row["is_parameter"] = estimand.is_parameter;
  if (estimand.is_check) row["is_check"] = true;
  if (estimand.is_test) row["is_test"] = true;
  row["size"] = estimand.size;
  if (estimand.is_tested) row["is_tested"] = true;
  if (estimand.is_null_true) row["is_null_true"] = *estimand.is_null_true;
  if (!estimand.argument.empty()) row["argument"] = estimand.argument;
  if (const auto& ends = estimand.wald_scale)
    row["wald_scale"] = json::array({text::shortest((*ends)[0]), text::shortest((*ends)[1])});
  if (estimand.least_variance) row["least_variance"] = *estimand.least_variance;
}

static void from_json(const json& row, EstimandEntry& estimand) {
  row.at("name").get_to(estimand.name);
  const auto number = [](const json& text) {
    return std::strtod(text.get<std::string>().c_str(), nullptr);
  };
  estimand.null_value = number(row.at("null"));
  if (row.contains("wald_scale"))
    estimand.wald_scale = {number(row["wald_scale"].at(0)), number(row["wald_scale"].at(1))};
  row.at("has_interval").get_to(estimand.has_interval);
  row.at("has_fixed_truth").get_to(estimand.has_fixed_truth);
  estimand.is_parameter = row.value("is_parameter", false);
  estimand.is_check = row.value("is_check", false);
  estimand.is_test = row.value("is_test", false);
  estimand.size = row.value("size", 0.0);
  estimand.is_tested = row.value("is_tested", false);
  if (row.contains("is_null_true")) estimand.is_null_true = row["is_null_true"].get<bool>();
  estimand.argument = row.value("argument", "");
  if (row.contains("least_variance")) estimand.least_variance = row["least_variance"].get<double>();
}

// A field that an older store lacks keeps its default.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ScoreEntry, measure, estimand, role)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(EffectEntry, name, labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cell, method, key, estimands, scores, aic_group,
                                                evidence_group, outcomes, optimizer, loo_group,
                                                effects, is_hidden)

static void to_json(json& row, const ScenarioEntry& scenario) {
  row["source"] = scenario.source;
  row["levels"] = scenario.levels;
  row["cells"] = scenario.cells;
  if (scenario.stopped_at) row["stopped_at"] = *scenario.stopped_at;
  if (scenario.setting > 0) row["setting"] = scenario.setting;
  if (scenario.level > 0) row["level"] = scenario.level;
}

static void from_json(const json& row, ScenarioEntry& scenario) {
  row.at("source").get_to(scenario.source);
  row.at("levels").get_to(scenario.levels);
  row.at("cells").get_to(scenario.cells);
  if (row.contains("stopped_at")) scenario.stopped_at = row["stopped_at"].get<std::uint64_t>();
  scenario.setting = row.value("setting", 0UL);
  scenario.level = row.value("level", 0UL);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Goal, factor, from, step, levels, estimand, measure,
                                                target, rises)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ReportChoice, estimands, measures, methods,
                                                has_method_columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Catalogue, title, level, replications, factors,
                                                predicts, tests_null, warnings, goal, report)

void write_catalogue_rows(Database& database, const Catalogue& catalogue) {
  database.execute("DELETE FROM catalogue");
  Statement insert(database, "INSERT INTO catalogue (place, json) VALUES (?, ?)");
  std::uint64_t place = 0;
  const auto add = [&](const json& row) {
    // A name taken from a file's name need not be UTF-8, which JSON and the tables must be.
    insert.execute(place++, row.dump(-1, ' ', false, json::error_handler_t::replace));
  };
  add(catalogue);
  for (const ScenarioEntry& scenario : catalogue.scenarios) add(scenario);
}

Catalogue read_catalogue_rows(Database& database) {
  Statement select(database, "SELECT json FROM catalogue ORDER BY place");
  auto rows = select.query();
  if (!rows.next()) {
    throw InputError(text::printable(database.file().string()) + " holds no experiment yet",
                     "run the experiment again");
  }
  try {
    auto catalogue = json::parse(rows.text(0)).get<Catalogue>();
    if (catalogue.goal.levels > 0 && catalogue.goal.factor >= catalogue.factors.size())
      database.report_damage("its solved factor is none of its factors");
    while (rows.next()) {
      catalogue.scenarios.push_back(json::parse(rows.text(0)).get<ScenarioEntry>());
      if (catalogue.scenarios.back().levels.size() != catalogue.factors.size()) {
        database.report_damage("a scenario's levels do not match the factors");
      }
    }
    return catalogue;
  } catch (const json::exception&) {
    database.report_damage("its catalogue cannot be read");
  }
}

}  // namespace thetahat::store
