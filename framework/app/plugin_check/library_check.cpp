#include "app/plugin_check/library_check.hpp"

#include <fmt/core.h>

#include <array>

#include "app/plugin_check/check.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/loader/installation.hpp"
#include "base/loader/library_file.hpp"
#include "base/text/text.hpp"

namespace thetahat::plugin_check {
namespace {

namespace fs = std::filesystem;
class CheckReport {
 public:
  explicit CheckReport(unsigned seconds) : seconds_(seconds) {}

  void run(std::string_view kind, const std::string& name, const std::vector<Check>& checks) {
    static constexpr std::array labels{"ok", "skipped", "FAILED"};
    text_ += fmt::format("\n{} {}\n", kind, name);
    for (const Check& check : checks) {
      const auto [verdict, why] = run_in_child([&] { return check.run(), Finding(); }, seconds_);
      ++counts_.at(static_cast<std::size_t>(verdict));
      text_ += fmt::format("  {:9}{}{}{}\n", labels.at(static_cast<std::size_t>(verdict)),
                           check.name, why.empty() ? "" : ": ", text::printable(why));
    }
  }

  Finding conclude() const {
    const auto [held, skipped, failed] = counts_;
    return {failed > 0 ? Finding::fails : Finding::holds,
            fmt::format("{}\n{} ok, {} skipped, {} failed\n", text_, held, skipped, failed)};
  }

 private:
  unsigned seconds_;
  std::string text_ =
      fmt::format("Its descriptors keep to version {} of the ABI.\n", TH_ABI_VERSION);
  std::array<std::size_t, 3> counts_{};
};

Finding run_all(const fs::path& file, const loader::PluginPaths& paths, unsigned seconds) {
  set_verbosity(errors::Verbosity::errors);
  const loader::Registry own({file});
  const loader::Registry all = loader::Registry::with_precedence(paths);
  CheckReport report(seconds);
  for (const auto& [name, family] : own.distributions())
    report.run("distribution", name, checks_of(*family.descriptor));
  for (const auto& [name, estimator] : own.estimators())
    report.run("estimator", name, checks_of(*estimator.descriptor, all));
  for (const auto& [name, optimizer] : own.optimizers())
    report.run("optimizer", name, checks_of(*optimizer.descriptor));
  return report.conclude();
}

/// A refusal comes back as "inapplicable", since its text is whole and printable already.
Finding try_loading(const fs::path& file, const loader::PluginPaths& paths) {
  try {
    const loader::Registry own({file});
    if (own.distributions().empty() && own.estimators().empty() && own.optimizers().empty())
      throw loader::unusable_plugin(file, "it has no components");
    loader::Registry::with_precedence(paths);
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

Finding check_library(const fs::path& file, const std::vector<fs::path>& others, unsigned seconds) {
  const loader::PluginPaths paths{{loader::bundled_plugin_folder()}, others, {file}};
  const Finding loading = run_in_child([&] { return try_loading(file, paths); }, seconds);
  if (loading.verdict == Finding::inapplicable) throw Refusal(loading.text);
  if (loading.verdict == Finding::fails)
    throw loader::unusable_plugin(file, "as it loaded, " + loading.text);
  return run_in_child([&] { return run_all(file, paths, seconds); }, 0);
}

}  // namespace thetahat::plugin_check
