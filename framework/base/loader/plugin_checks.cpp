#include "base/loader/plugin_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/loader/abi_growth.hpp"
#include "base/loader/library_file.hpp"
#include "base/loader/options.hpp"
#include "base/text/text.hpp"

namespace thetahat::loader {
namespace {

/// The part of a library that is being checked, such as "the argument 'sd' of the distribution
/// 'normal'".
struct Part {
  const std::filesystem::path& file;
  std::string description;  ///< empty for the whole library

  Part inner(std::string_view what) const {
    return {file, fmt::format("{}{}{}", what, description.empty() ? "" : " of ", description)};
  }

  [[noreturn]] void refuse(std::string_view fault, const std::string& advice = {}) const {
    throw unusable_plugin(
        file, fmt::format("{} {}", description.empty() ? "its table" : description, fault), advice);
  }

  template <class Pointer>
  void require(Pointer pointer, std::string_view field) const {
    if (pointer == nullptr) refuse(fmt::format("has no {}", field));
  }
};

template <class Struct>
void check_size(const Struct* record, const Part& part) {
  if (record == nullptr) part.refuse("is a null pointer");
  if (record->size < least_size(*record)) {
    part.refuse(fmt::format("has size {}, not at least {}", record->size, least_size(*record)),
                "set each struct's `size` to its sizeof");
  }
}

constexpr const char* if_newer = "if the plugin is for a newer thetahat, use that one";

template <class Struct>
void check_flags(const Struct& record, const Part& part) {
  if (unknown_flags(record) != 0) {
    part.refuse(fmt::format("has the unknown flags {:#x}", unknown_flags(record)), if_newer);
  }
}

void check_code(std::uint32_t code, std::uint32_t last, std::string_view what, const Part& part) {
  if (code > last) part.refuse(fmt::format("has the unknown {} {}", what, code), if_newer);
}

template <class Struct>
std::string_view checked_name(const Struct& record, const Part& part) {
  part.require(record.name, "name");
  if (!is_valid_name(record.name)) {
    part.refuse(fmt::format("has the invalid name '{}'", record.name), advice_on_names);
  }
  return record.name;
}

std::string_view checked_name(const th_formula& formula, const Part& part) {
  part.require(formula.id, "id");
  return formula.id;
}

/// Checks an array of named structs, and then each one's own fields with `check`.
template <class Struct>
void check_list(const Struct* const* list, std::uint32_t count, std::string_view kind,
                const Part& owner, void (*check)(const Struct&, const Part&)) {
  if (count > 0) owner.require(list, fmt::format("list of its {}s", kind));
  std::set<std::string_view> names;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Part by_place = owner.inner(fmt::format("{} {}", kind, i + 1));
    check_size(list[i], by_place);
    const std::string_view name = checked_name(*list[i], by_place);
    const Part by_name = owner.inner(fmt::format("the {} '{}'", kind, name));
    if (!names.insert(name).second) by_name.refuse("is listed twice");
    check(*list[i], by_name);
  }
}

void check_argument(const th_argument& argument, const Part& part) {
  check_code(argument.domain, TH_DOMAIN_COVARIANCE, "domain", part);
  check_code(argument.form, TH_FORM_DEVIATION, "form", part);
}

void check_formula(const th_formula& formula, const Part& part) {
  part.require(formula.build, "build function");
}

void check_distribution(const th_distribution& distribution, const Part& part) {
  part.require(distribution.summary, "summary");
  check_flags(distribution, part);
  check_code(distribution.outcome_form, TH_FORM_DEVIATION, "form", part);
  check_list(distribution.arguments, distribution.argument_count, "argument", part, check_argument);
  check_list(distribution.formulas, distribution.formula_count, "formula", part, check_formula);
  const auto is_log_density = [](const th_formula* formula) {
    return std::string_view(formula->id) == TH_LOG_DENSITY;
  };
  if (std::ranges::none_of(std::span(distribution.formulas, distribution.formula_count),
                           is_log_density)) {
    part.refuse("has no log density", "give it a formula with the id TH_LOG_DENSITY");
  }
  const auto is_reals = [](const th_argument* one) { return one->domain == TH_DOMAIN_REAL_VECTOR; };
  if ((distribution.flags & TH_DISTRIBUTION_CATEGORIES) != 0 &&
      std::ranges::count_if(std::span(distribution.arguments, distribution.argument_count),
                            is_reals) != 1) {
    part.refuse("has categories, and so needs just one argument that is a vector of reals");
  }
  const auto is_array = [](const th_argument* one) { return one->domain >= TH_DOMAIN_SIMPLEX; };
  if ((distribution.flags & TH_DISTRIBUTION_VECTOR) != 0 &&
      std::ranges::none_of(std::span(distribution.arguments, distribution.argument_count),
                           is_array)) {
    part.refuse("has a vector outcome, but no array argument to give its length");
  }
}

void check_option(const th_option& option, const Part& part) {
  part.require(option.summary, "summary");
  if (std::string_view(option.name) == "name") {
    part.refuse("could never be set", "in an experiment, the key 'name' chooses the component");
  }
  check_code(option.type, TH_OPTION_EXPRESSION, "type", part);
  if (option.type == TH_OPTION_CHOICE) {
    part.require(option.choices, "choices");
    if (option.minimum != 0 || !(option.maximum >= 0 && option.maximum < 1000))
      part.refuse("does not count its choices", "set minimum to 0, and maximum to the last place");
  }
  if (!accepts(option, option.default_value)) {
    part.refuse(fmt::format("has the default {}, which is not {}",
                            text::shortest(option.default_value), accepted_values(option)));
  }
}

/// What estimators and optimizers have in common.
template <class Algorithm>
void check_algorithm(const Algorithm& algorithm, const Part& part) {
  part.require(algorithm.summary, "summary");
  check_flags(algorithm, part);
  check_list(algorithm.options, algorithm.option_count, "option", part, check_option);
  part.require(algorithm.prepare, "prepare function");
  part.require(algorithm.destroy, "destroy function");
}

void check_estimator(const th_estimator& estimator, const Part& part) {
  check_algorithm(estimator, part);
  part.require(estimator.fit, "fit function");
}

void check_optimizer(const th_optimizer& optimizer, const Part& part) {
  check_algorithm(optimizer, part);
  part.require(optimizer.minimize, "minimize function");
}

/// Comes before all else, as another version may lay out the rest in another way.
void check_version(const th_plugin* plugin, const std::filesystem::path& file) {
  constexpr std::size_t version_end = offsetof(th_plugin, abi_version) + sizeof(std::uint32_t);
  if (plugin == nullptr || plugin->size < version_end) return;
  if (plugin->abi_version != TH_ABI_VERSION) {
    throw unusable_plugin(file,
                          fmt::format("it is for ABI version {}, and this thetahat has version {}",
                                      plugin->abi_version, TH_ABI_VERSION),
                          "build it again with this thetahat's abi.h");
  }
}

}  // namespace

bool is_valid_name(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_allowed = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
  };
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_allowed) &&
         name != "and" && name != "or" && name != "not";
}

void check_plugin(const th_plugin* plugin, const std::filesystem::path& file) {
  const Part whole{file, ""};
  check_version(plugin, file);
  check_size(plugin, whole);
  check_list(plugin->distributions, plugin->distribution_count, "distribution", whole,
             check_distribution);
  check_list(plugin->estimators, plugin->estimator_count, "estimator", whole, check_estimator);
  check_list(plugin->optimizers, plugin->optimizer_count, "optimizer", whole, check_optimizer);
}

}  // namespace thetahat::loader
