#include "app/services/results/manifest.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "base/errors/input_error.hpp"
#include "base/loader/installation.hpp"
#include "base/numerics/hash.hpp"
#include "base/numerics/vector_kernels.hpp"
#include "base/os/program.hpp"
#include "base/text/text.hpp"
#include "input/experiment/overrides.hpp"
#include "input/experiment/parse_toml.hpp"

namespace thetahat::services {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// A path need not be UTF-8, which JSON must be.
std::string as_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json from_text(const std::string& manifest) {
  Json value = Json::parse(manifest, nullptr, false);
  if (value.is_object()) return value;
  throw InputError("a store's manifest is damaged", "run that experiment or shard again");
}

Json as_json(const experiment::Setting& setting) {
  using Kind = experiment::Setting::Kind;
  if (setting.kind == Kind::boolean) return setting.number != 0;
  if (setting.kind == Kind::integer) return setting.integer;
  if (setting.kind == Kind::real) {
    return std::isfinite(setting.number) ? Json(setting.number)
                                         : Json(text::shortest(setting.number));
  }
  if (setting.kind == Kind::list) {
    Json::array_t items;
    for (const experiment::Setting& item : setting.children) items.push_back(as_json(item));
    return items;
  }
  if (setting.kind != Kind::table) return setting.text;
  Json::object_t entries;
  for (const experiment::Setting& entry : setting.children)
    entries.emplace_back(entry.key.text, as_json(entry));
  return entries;
}

/// The experiment file once each `--set` is applied.
Json resolved(const experiment::Experiment& experiment) {
  const experiment::ExperimentText& text = experiment.text;
  experiment::Setting document =
      experiment::parse_toml(experiment::toml_source(text.file.string(), text.toml));
  for (const std::string& argument : text.overrides) apply_override(document, argument);
  Json keys{{"seed", experiment.seed},
            {"level", experiment.level},
            {"replications", experiment.replications}};
  keys.update(as_json(document));
  return keys;
}

/// A name that is no regular file, such as a pipe or a program's option, is left out.
Json hashed_files(const fs::path& folder, const std::set<std::string>& names) {
  Json files = Json::array();
  for (const std::string& name : names) {
    std::error_code not_a_path;
    if (!fs::is_regular_file(folder / name, not_a_path)) continue;
    files.push_back({{"file", name}, {"xxh128", numerics::hash_file(folder / name)}});
  }
  return files;
}

std::set<std::string> data_files(const experiment::Experiment& experiment) {
  std::set<std::string> names;
  for (const experiment::DataSource& source : experiment.sources) {
    if (source.file) names.insert(source.file->text);
  }
  if (experiment.predict && experiment.predict->file) names.insert(experiment.predict->file->text);
  return names;
}

std::set<std::string> program_words(const experiment::Experiment& experiment,
                                    const loader::Registry& registry) {
  std::set<std::string> words;
  for (const experiment::MethodEntry& method : experiment.methods) {
    const th_estimator& estimator = *registry.estimator(method.estimator.name).descriptor;
    for (const experiment::Setting& given : method.estimator.options) {
      const th_option* option = loader::find_option(estimator, given.key.text);
      if (option == nullptr || option->type != TH_OPTION_PROGRAM) continue;
      for (const experiment::Setting& word : given.children) words.insert(word.text);
    }
  }
  return words;
}

Json loaded_plugins(const loader::Registry& registry) {
  std::map<fs::path, std::string> hashes;
  const auto add = [&](const auto& components) {
    for (const auto& entry : components) hashes[entry.second.file] = entry.second.file_hash;
  };
  add(registry.distributions());
  add(registry.estimators());
  add(registry.optimizers());
  Json plugins = Json::array();
  for (const auto& [file, hash] : hashes) {
    plugins.push_back({{"file", file.string()}, {"xxh128", hash}});
  }
  return plugins;
}

Json versions() {
  return {{"thetahat", THETAHAT_VERSION},
          {"build_xxh128", loader::build_hash()},
          {"compiler", __VERSION__},
          {"glibc", os::c_library_version()},
          {"plugin_abi", TH_ABI_VERSION},
          {"store_format", store::store_format},
          {"arithmetic", numerics::vector_arithmetic()}};
}

/// The environment variables that are set and that change the last digits of results.
Json switches() {
  Json set = Json::object();
  for (const char* variable : {"THETAHAT_SIMD", "THETAHAT_GENERAL_PATHS"}) {
    if (const char* value = std::getenv(variable)) set[variable] = value;
  }
  return set;
}

std::string environment_value(const char* variable) {
  const char* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

/// A run that was killed before it began leaves no manifest.
Json entries_if_any(const std::string& manifest) {
  Json value = Json::parse(manifest, nullptr, false);
  return value.is_object() ? value : Json::object();
}

}  // namespace

std::string start_manifest(const plan::Plan& plan, const loader::Registry& registry,
                           const fs::path& results) {
  const experiment::Experiment& experiment = plan.experiment();
  const auto now = std::chrono::system_clock::now();
  std::error_code unknown;
  const fs::path from_results =
      fs::relative(absolute(experiment.text.file), absolute(results), unknown);
  return as_text({{"versions", versions()},
                  {"environment", switches()},
                  {"file", fs::absolute(experiment.text.file).string()},
                  {"file_from_results", from_results.string()},
                  {"planned_at", std::chrono::duration<double>(now.time_since_epoch()).count()},
                  {"slurm_job", environment_value("SLURM_JOB_ID")},
                  {"toml", experiment.text.toml},
                  {"set", experiment.text.overrides},
                  {"seed", experiment.seed},
                  {"experiment", resolved(experiment)},
                  {"data", hashed_files(experiment.folder, data_files(experiment))},
                  {"scripts", hashed_files(experiment.folder, program_words(experiment, registry))},
                  {"plugins", loaded_plugins(registry)}});
}

std::string finish_manifest(const std::string& started, const std::optional<store::Shard>& shard,
                            const RunStatistics& statistics) {
  const std::time_t start = std::chrono::system_clock::to_time_t(statistics.started);
  Json run{{"started", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(start))},
           {"seconds", std::round(statistics.seconds * 1000) / 1000},
           {"jobs", statistics.jobs},
           {"fits_computed", statistics.fits_computed},
           {"fits_reused", statistics.fits_reused}};
  if (shard) run["shard"] = fmt::format("{}/{}", shard->number, shard->count);
  Json manifest = from_text(started);
  manifest["runs"] = Json::array({run});
  return as_text(manifest);
}

void MergedManifest::add(const std::string& of_shard) {
  if (first_.empty()) first_ = of_shard;
  Json manifest = from_text(of_shard);
  for (const Json& run : manifest["runs"]) runs_.push_back(run.dump());
  if (manifest["versions"]["glibc"] != from_text(first_)["versions"]["glibc"]) {
    mixes_c_libraries_ = true;
  }
}

std::string MergedManifest::text() const {
  Json manifest = from_text(first_);
  manifest["runs"] = Json::array();
  for (const std::string& run : runs_) manifest["runs"].push_back(from_text(run));
  return as_text(manifest);
}

std::vector<fs::path> experiment_files(const std::string& manifest, const fs::path& results) {
  const Json entries = entries_if_any(manifest);
  std::vector<fs::path> files{results / entries.value("file_from_results", ""),
                              entries.value("file", "")};
  std::error_code absent;
  std::erase_if(files, [&](const fs::path& file) { return !fs::is_regular_file(file, absent); });
  return files;
}

std::vector<fs::path> input_files(const std::string& manifest, const fs::path& results) {
  const Json entries = entries_if_any(manifest);
  std::vector<fs::path> inputs = experiment_files(manifest, results);
  const fs::path moved = results / entries.value("file_from_results", "");
  for (const fs::path& experiment : {moved, fs::path(entries.value("file", ""))}) {
    for (const char* kind : {"data", "scripts"}) {
      for (const Json& entry : entries.value(kind, Json::array())) {
        inputs.push_back(experiment.parent_path() / entry.value("file", ""));
      }
    }
  }
  return inputs;
}

std::string with_redone(const std::string& started, const std::vector<std::string>& methods) {
  Json manifest = from_text(started);
  manifest["redone"] = methods;
  return as_text(manifest);
}

std::vector<std::string> still_to_redo(const std::string& manifest) {
  const Json entries = entries_if_any(manifest);
  return entries.contains("runs") ? std::vector<std::string>()
                                  : entries.value("redone", std::vector<std::string>());
}

bool is_later(const std::string& manifest, const std::string& other) {
  return entries_if_any(manifest).value("planned_at", 0.0) >
         entries_if_any(other).value("planned_at", 0.0);
}

bool is_from_requeued_job(const std::string& manifest) {
  return std::atol(environment_value("SLURM_RESTART_COUNT").c_str()) > 0 &&
         entries_if_any(manifest).value("slurm_job", "none") == environment_value("SLURM_JOB_ID");
}

}  // namespace thetahat::services
