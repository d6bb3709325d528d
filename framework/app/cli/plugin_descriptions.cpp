#include "app/cli/plugin_descriptions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/errors/input_error.hpp"
#include "base/loader/estimator_traits.hpp"
#include "base/loader/options.hpp"
#include "base/text/text.hpp"
#include "modelling/distributions/family.hpp"

namespace thetahat::cli {
namespace {

struct Description {
  struct Entry {
    std::string name;
    std::string meaning;  ///< empty for an argument
    std::string values;
  };

  std::string kind, name, summary, file;
  std::vector<std::string> remarks;
  std::vector<Entry> entries;  ///< a family's arguments, or an algorithm's options

  bool is_family() const { return kind == "distribution"; }
};

void add_details(Description& description, const th_distribution& family) {
  for (const th_argument* argument : std::span(family.arguments, family.argument_count))
    description.entries.push_back(
        {argument->name, "", describe(distributions::domain_of(*argument))});
  std::vector<std::string_view> formulas;
  for (const th_formula* formula : std::span(family.formulas, family.formula_count)) {
    const std::string_view id = formula->id;
    formulas.push_back(id.substr(0, id.find('/')));
  }
  description.remarks.push_back(fmt::format("It defines {}.", fmt::join(formulas, ", ")));
}

template <class Algorithm>
void add_options(Description& description, const Algorithm& algorithm) {
  for (const th_option* option : loader::all_options(algorithm)) {
    description.entries.push_back(
        {option->name, option->summary,
         fmt::format("{}; {} by default", loader::accepted_values(*option),
                     loader::default_text(*option))});
  }
}

void add_details(Description& description, const th_estimator& estimator) {
  const loader::EstimatorTraits traits(estimator);
  std::vector<std::string> keys;
  if (traits.fits_model || traits.has_own_likelihood) keys = {"model", "parameters"};
  if (traits.minimises_loss) keys = {"model", "parameters", "loss", "penalty", "decision"};
  if (traits.takes_prior) keys.emplace_back("prior");
  if (estimator.optimizer != nullptr) keys.emplace_back("optimizer");
  keys.emplace_back("derive");
  description.remarks.push_back(fmt::format("It uses a method's {}.", text::list_of(keys)));
  if (estimator.optimizer != nullptr)
    description.remarks.push_back(
        fmt::format("Its optimizer is {} by default.", estimator.optimizer));
  add_options(description, estimator);
}

void add_details(Description& description, const th_optimizer& optimizer) {
  if ((optimizer.flags & TH_OPTIMIZER_UNIT_CUBE) != 0)
    description.remarks.emplace_back("It needs a lower and an upper bound on every parameter.");
  add_options(description, optimizer);
}

std::vector<Description> describe_all(const loader::Registry& registry) {
  std::vector<Description> all;
  const auto add = [&](const char* kind, const auto& components) {
    for (const auto& [name, component] : components) {
      all.push_back({kind, name, component->summary, component.file.string()});
      add_details(all.back(), *component.descriptor);
    }
  };
  add("distribution", registry.distributions());
  add("estimator", registry.estimators());
  add("optimizer", registry.optimizers());
  return all;
}

std::string line_of(const std::string& name, const std::string& text) {
  return fmt::format("  {:20} {}\n", text::printable(name), text::printable(text));
}

std::string in_full(const Description& component) {
  std::string text =
      fmt::format("{} ({}): {}\nfrom {}\n", component.name, component.kind,
                  text::printable(component.summary), text::printable(component.file));
  if (!component.remarks.empty()) text += '\n';
  for (const std::string& remark : component.remarks) text += text::printable(remark) + '\n';
  if (!component.entries.empty()) text += component.is_family() ? "\narguments\n" : "\noptions\n";
  for (const auto& [name, meaning, values] : component.entries)
    text += meaning.empty() ? line_of(name, values) : line_of(name, meaning) + line_of("", values);
  return text;
}

/// A plugin's words may mark code with backquotes, but make no table, link or tag.
std::string markdown(const std::string& words) {
  std::string text;
  for (const char c : text::printable(words)) {
    if (std::string_view("\\|<[*").find(c) != std::string_view::npos) text += '\\';
    text += c;
  }
  return text;
}

std::string section_of(const Description& component) {
  std::string text = fmt::format("\n### `{}`\n\n{}", component.name, markdown(component.summary));
  if (!text.ends_with('.')) text += '.';
  for (const std::string& remark : component.remarks) text += '\n' + markdown(remark);
  if (component.entries.empty()) return text + '\n';
  text += component.is_family() ? "\n\n| argument | values |\n| --- | --- |\n"
                                : "\n\n| option | meaning | values |\n| --- | --- | --- |\n";
  for (const auto& [name, meaning, values] : component.entries) {
    text += fmt::format("| `{}` | {}{} |\n", name,
                        component.is_family() ? "" : markdown(meaning) + " | ", markdown(values));
  }
  return text;
}

}  // namespace

std::string list_components(const loader::Registry& registry) {
  std::string text, kind;
  for (const Description& component : describe_all(registry)) {
    if (std::exchange(kind, component.kind) != component.kind)
      text += (text.empty() ? "" : "\n") + kind + "s\n";
    text += line_of(component.name, component.summary);
  }
  return text;
}

std::string show_component(const loader::Registry& registry, const std::string& name) {
  std::string text;
  std::vector<std::string> names;
  for (const Description& component : describe_all(registry)) {
    names.push_back(component.name);
    if (component.name == name) text += (text.empty() ? "" : "\n") + in_full(component);
  }
  if (!text.empty()) return text;
  throw InputError(fmt::format("no plugin offers '{}'", name), text::suggest(name, names));
}

std::string reference_page(const loader::Registry& registry) {
  std::string text =
      "# Reference of the plugins\n\n"
      "`thetahat plugin list --markdown` writes this page from the plugins' descriptors.\n";
  std::string kind;
  for (const Description& component : describe_all(registry)) {
    if (std::exchange(kind, component.kind) != component.kind) text += "\n## The " + kind + "s\n";
    text += section_of(component);
  }
  return text;
}

}  // namespace thetahat::cli
