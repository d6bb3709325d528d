#include "app/plugin_check/library_check.hpp"

#include <fmt/core.h>

#include <array>

#include "app/plugin_check/check.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/loader/installation.hpp"
#include "base/loader/library_file.hpp"
#include "base/text/text.hpp"
#include "study/plan/plan.hpp"

namespace thetahat::plugin_check {
namespace {

namespace fs = std::filesystem;
class CheckReport {
 public:
  explicit CheckReport(unsigned seconds) : seconds_(seconds) {}

  void run(std::string_view kind, const std::string& name, const std::vector<Check>& checks) {
    text_ += fmt::format("\n{} {}\n", kind, name);
    bool has_tested = false;
    for (const Check& check : checks) {
      const Finding finding = run_in_child([&] { return check.run(), Finding(); }, seconds_);
      has_tested = has_tested || finding.verdict != Finding::inapplicable;
      add(check.name, finding);
    }
    if (!has_tested)
      add("any check",
          {Finding::fails,
           "nothing was tested; give an experiment that uses it, with --with FILE.toml"});
  }

  Finding conclude() const {
    const auto [held, skipped, failed] = counts_;
    return {failed > 0 ? Finding::fails : Finding::holds,
            fmt::format("{}\n{} ok, {} skipped, {} failed\n", text_, held, skipped, failed)};
  }

 private:
  void add(const std::string& check, const Finding& finding) {
    static constexpr std::array labels{"ok", "skipped", "FAILED"};
    const auto verdict = static_cast<std::size_t>(finding.verdict);
    ++counts_.at(verdict);
    text_ += fmt::format("  {:9}{}{}{}\n", labels.at(verdict), check,
                         finding.text.empty() ? "" : ": ", text::printable(finding.text));
  }

  unsigned seconds_;
  std::string text_ =
      fmt::format("Its descriptors keep to version {} of the ABI.\n", TH_ABI_VERSION);
  std::array<std::size_t, 3> counts_{};
};

using Text = std::optional<experiment::ExperimentText>;

Finding run_all(const fs::path& file, const loader::PluginPaths& paths, const Text& experiment,
                unsigned seconds) {
  set_verbosity(errors::Verbosity::errors);
  const loader::Registry own({file});
  const loader::Registry all = loader::Registry::with_precedence(paths);
  const Setting setting{all, experiment, seconds};
  CheckReport report(seconds);
  for (const auto& [name, family] : own.distributions())
    report.run("distribution", name, checks_of(*family.descriptor, setting));
  for (const auto& [name, estimator] : own.estimators())
    report.run("estimator", name, checks_of(*estimator.descriptor, setting));
  for (const auto& [name, optimizer] : own.optimizers())
    report.run("optimizer", name, checks_of(*optimizer.descriptor, setting));
  return report.conclude();
}

/// A refusal comes back as "inapplicable", since its text is whole and printable already.
Finding try_loading(const fs::path& file, const loader::PluginPaths& paths,
                    const Text& experiment) {
  try {
    const loader::Registry own({file});
    if (own.distributions().empty() && own.estimators().empty() && own.optimizers().empty())
      throw loader::unusable_plugin(file, "it has no components");
    const loader::Registry all = loader::Registry::with_precedence(paths);
    if (experiment) const plan::Plan plan(read_experiment(*experiment), all);
    return {};
  } catch (const InputError& refusal) {
    return {Finding::inapplicable, refusal.what()};
  }
}

/// An InputError whose text has been annotated once, and must not be escaped again.
class Refusal : public InputError {
 public:
  explicit Refusal(std::string text) : InputError(""), text_(std::move(text)) {}
  const char* what() const noexcept override { return text_.c_str(); }

 private:
  std::string text_;
};

}  // namespace

Finding check_library(const fs::path& file, const std::vector<fs::path>& others,
                      const std::optional<fs::path>& experiment, unsigned seconds) {
  const Text text =
      experiment ? Text(experiment::load_experiment_text(*experiment, {})) : std::nullopt;
  const loader::PluginPaths paths{{loader::bundled_plugin_folder()}, others, {file}};
  const Finding loading = run_in_child([&] { return try_loading(file, paths, text); }, seconds);
  if (loading.verdict == Finding::inapplicable) throw Refusal(loading.text);
  if (loading.verdict == Finding::fails)
    throw loader::unusable_plugin(file, "as it loaded, " + loading.text);
  return run_in_child([&] { return run_all(file, paths, text, seconds); }, 0);
}

}  // namespace thetahat::plugin_check
