#include "input/experiment/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/data/file_text.hpp"
#include "input/data/formats/pipes.hpp"
#include "input/experiment/keys.hpp"
#include "input/experiment/method_links.hpp"
#include "input/experiment/overrides.hpp"
#include "input/experiment/parse_toml.hpp"
#include "input/experiment/sections.hpp"

namespace thetahat::experiment {
namespace {

constexpr std::size_t most_file_bytes = 1'000'000;
constexpr std::uint64_t most_replications = 1'000'000'000;

double read_level(const Setting& setting) {
  const double level = as_finite_number(setting);
  if (level <= 0 || level >= 1) refuse(setting, "between 0 and 1", "write 0.95 for 95% intervals");
  return level;
}

double read_timeout(const Setting& setting) {
  const double seconds = as_finite_number(setting);
  if (seconds < 0.001 || seconds > 1e9) {
    refuse(setting, "from 0.001 to 1e9 seconds", "leave it out for no limit");
  }
  return seconds;
}

std::vector<Definition> read_losses(const Setting& table) {
  std::vector<Definition> losses = read_definitions(table);
  for (const Definition& loss : losses) {
    if (std::ranges::count(keys::measure_names, loss.name.text) == 0) continue;
    throw InputError(loss.name.where, fmt::format("'{}' is a measure already", loss.name.text),
                     "give the loss another name");
  }
  return losses;
}

void read_replications(const Setting& setting, Experiment& experiment) {
  if (setting.kind != Setting::Kind::table) {
    experiment.replications = as_count(setting, 1, most_replications);
    return;
  }
  check_keys(setting, keys::precision_target);
  const Name measure = read_measure(required_entry(setting, "measure"), experiment);
  const Setting& mcse = required_entry(setting, "mcse");
  if (as_finite_number(mcse) <= 0) refuse(mcse, "above 0");
  experiment.target = {measure, mcse.number};
  const Setting* most = setting.find("max");
  experiment.replications = most != nullptr ? as_count(*most, 2, most_replications) : 100'000;
}

void refuse_constant_factors(const Experiment& experiment) {
  std::unordered_set<std::string_view> constants;
  for (const Definition& constant : experiment.constants) constants.insert(constant.name.text);
  for (const Factor& factor : experiment.grid) {
    if (!constants.contains(factor.name.text)) continue;
    throw InputError(factor.name.where,
                     fmt::format("'{}' is both a constant and a factor", factor.name.text),
                     "keep it in [grid] if it varies, and in [constants] if it does not");
  }
}

const Setting& required_section(const Setting& document, std::string_view key,
                                const std::string& advice) {
  const Setting* section = document.find(key);
  const bool is_empty_list =
      section != nullptr && section->kind == Setting::Kind::list && section->children.empty();
  if (section != nullptr && !is_empty_list) return *section;
  throw InputError(fmt::format("{}: the experiment has no {}", document.where.file->name, key),
                   advice);
}

Experiment read_document(const Setting& document) {
  check_keys(document, keys::top);
  Experiment experiment;
  if (const Setting* title = document.find("title")) experiment.title = as_text(*title).text;
  if (const Setting* seed = document.find("seed")) experiment.seed = as_count(*seed, 0);
  if (const Setting* level = document.find("level")) experiment.level = read_level(*level);
  if (const Setting* timeout = document.find("timeout"))
    experiment.timeout = read_timeout(*timeout);
  if (const Setting* losses = document.find("losses")) experiment.losses = read_losses(*losses);
  if (const Setting* replications = document.find("replications"))
    read_replications(*replications, experiment);
  if (const Setting* constants = document.find("constants")) {
    experiment.constants = read_definitions(*constants);
  }
  if (const Setting* null = document.find("null")) experiment.null_values = read_definitions(*null);
  experiment.sources = read_sources(required_section(
      document, "data", "add [data] with a 'file', with 'columns', or with 'rows' and 'simulate'"));
  if (const Setting* grid = document.find("grid")) {
    experiment.grid = read_grid(*grid, experiment.sources.size());
  }
  experiment.methods = read_methods(required_section(
      document, "method", "add [[method]] with a model, such as model = \"x ~ normal\""));
  if (const Setting* predict = document.find("predict"))
    experiment.predict = read_predict(*predict);
  if (const Setting* solve = document.find("solve")) read_solve(*solve, experiment);
  if (const Setting* report = document.find("report")) read_report(*report, experiment);
  refuse_constant_factors(experiment);
  check_prediction(experiment);
  link_methods(experiment);
  return experiment;
}

}  // namespace

Name read_measure(const Setting& setting, const Experiment& experiment) {
  Name measure = as_name(setting);
  std::vector<std::string> measures = keys::measure_names;
  for (const Definition& loss : experiment.losses) measures.push_back(loss.name.text);
  if (std::ranges::count(measures, measure.text) > 0) return measure;
  throw InputError(measure.where, fmt::format("there is no measure '{}'", measure.text),
                   text::suggest(measure.text, measures));
}

std::vector<Definition> read_definitions(const Setting& table) {
  std::vector<Definition> definitions;
  for (const Setting& entry : entries_of(table)) {
    definitions.push_back({entry.key, as_expression(entry)});
  }
  return definitions;
}

ExperimentText load_experiment_text(const std::filesystem::path& file,
                                    std::vector<std::string> overrides) {
  std::string toml = data::read_bytes(file, "experiment file", {}, most_file_bytes + 1);
  if (toml.size() > most_file_bytes) {
    throw InputError(fmt::format("the experiment file '{}' is larger than 1 MB", file.string()),
                     "keep data in a file of their own, and name it in [data] with 'file'");
  }
  return {file, std::move(toml), std::move(overrides)};
}

Experiment read_experiment(const ExperimentText& text) {
  Setting document = parse_toml(toml_source(text.file.string(), text.toml));
  for (const std::string& argument : text.overrides) apply_override(document, argument);
  Experiment experiment = read_document(document);
  experiment.text = text;
  experiment.folder = text.file.parent_path();
  return experiment;
}

void refuse_piped_data(const Experiment& experiment) {
  const auto check = [&](const std::optional<Name>& file) {
    if (!file || !data::can_be_read_only_once(experiment.folder / file->text)) return;
    throw InputError(
        file->where,
        fmt::format("this command must read '{}' again, but a pipe can be read only once",
                    file->text),
        "save the data to a file, and run the experiment on that");
  };
  for (const DataSource& source : experiment.sources) check(source.file);
  if (experiment.predict) check(experiment.predict->file);
}

}  // namespace thetahat::experiment
