#include "report/page/provenance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

std::string scope_of(const store::Catalogue& catalogue) {
  const std::size_t scenarios = catalogue.scenarios.size();
  const std::string methods = counted(catalogue.scenarios[0].cells.size(), "method");
  if (catalogue.replications == 1)
    return fmt::format("{} fitted{}", methods,
                       scenarios > 1 ? " in " + counted(scenarios, "scenario") : "");
  std::uint64_t fewest = catalogue.replications, most = 0;
  for (std::size_t scenario = 0; scenario < scenarios; ++scenario) {
    fewest = std::min(fewest, catalogue.replications_of(scenario));
    most = std::max(most, catalogue.replications_of(scenario));
  }
  return fmt::format("A simulation study of {}: {}{} replications{}", methods,
                     fewest < most ? grouped(fewest) + " to " : "", grouped(most),
                     scenarios > 1 ? " in each of " + counted(scenarios, "scenario") : "");
}

/// Reads the manifest. Times are left out, so that every rendering of the page is the same.
void add_origins(Page& page, const std::string& manifest_text) {
  using nlohmann::json;
  const json manifest = json::parse(manifest_text, nullptr, false);
  if (!manifest.is_object()) return;
  const auto text = [](const json& object, const char* key) {
    const bool has_text = object.contains(key) && object[key].is_string();
    return has_text ? object[key].get<std::string>() : "unknown";
  };
  const auto hashed = [&](const json& entry) {
    return fmt::format("{} (XXH128 {})",
                       std::filesystem::path(text(entry, "file")).filename().string(),
                       text(entry, "xxh128"));
  };
  page.provenance.emplace_back("seed", manifest.value("seed", json()).dump());
  for (const auto& [key, term] :
       {std::pair{"data", "data"}, {"scripts", "script"}, {"plugins", "plugin"}}) {
    for (const json& entry : manifest.value(key, json::array()))
      page.provenance.emplace_back(term, hashed(entry));
  }
  const json versions = manifest.value("versions", json::object());
  page.provenance.emplace_back(
      "computed by",
      fmt::format("thetahat {} (XXH128 {}), with glibc {}", text(versions, "thetahat"),
                  text(versions, "build_xxh128"), text(versions, "glibc")));
}

}  // namespace

Page page_about(const store::Store& store, const store::Catalogue& catalogue) {
  const store::StoredExperiment experiment = store.experiment();
  Page page{.title = catalogue.title.empty() ? experiment.file.stem().string() : catalogue.title,
            .scope = scope_of(catalogue),
            .experiment = experiment.toml};
  page.provenance.emplace_back("file", experiment.file.filename());
  constexpr std::size_t most_overrides = 40;
  for (std::size_t i = 0; i < std::min(experiment.overrides.size(), most_overrides); ++i)
    page.provenance.emplace_back("changed by", "--set " + experiment.overrides[i]);
  add_origins(page, store.run().manifest);
  return page;
}

}  // namespace thetahat::report
